"""A model as Python or C that starts from the table's own values."""

from collections.abc import Iterator

from gpvision.data.tables import folded
from gpvision.data.tables.table import values_of_codes
from gpvision.gp.export import c, python
from gpvision.plugins.regression.methods import TableRegressor

_PYTHON = '''"""A formula, evolved by gpvision. Call `predict`. It needs only NumPy."""

import unicodedata

import numpy as np

TARGET = {target!r}
MISSING = {missing!r}

{definitions}


def number(values, median):
    values = np.asarray(values, float)
    return np.where(np.isfinite(values) & ~np.isin(values, MISSING), values, median)


def is_word(values, word):
    def folded(text):
        text = int(text) if isinstance(text, float) and text.is_integer() else text
        return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().replace("_", " ").split())

    return np.vectorize(lambda text: folded(text) == word, [float])(np.asarray(values, object))


def predict(table):
    """From a DataFrame, or a dict of the columns' names to their values in one row or in many."""
    variables = [
        {variables}
    ]
    cases = np.stack(np.broadcast_arrays(*variables), axis=-1)
    return scores(cases)[..., 0].astype(float) + {offset!r}
'''

_C = """/* A formula, evolved by gpvision. Call `predict`. It is C99, and needs only the standard library (-lm). */

#include <string.h>
{definitions}

{names}

/* One row: its numbers in the order of `number_columns`, with NAN for a gap, and its words in the order of
 * `word_columns`, spelt as below. `words` may be NULL if there are none. */
double predict(const double *numbers, const char *const *words)
{{
    float x[{count}], score;
    (void)numbers, (void)words;
    {variables}
    scores(x, &score);
    return (double)score + {offset!r};
}}
"""


def python_source(model: TableRegressor) -> str:
    (team, offset), read = model.parts(), model.columns_read

    def variables() -> Iterator[str]:
        for column in model.columns_:
            values = f"table[{column.name!r}]"
            if column not in read and read:
                yield from ["0.0"] * len(column.variables)
            elif column.words:
                yield from (f"is_word({values}, {folded(word)!r})" for word in column.words[1:])
            else:
                yield f"number({values}, {column.median!r})"

    return _PYTHON.format(
        target=model.target_,
        missing=values_of_codes(model.missing),
        definitions=python.definitions({"scores": team}),
        variables="\n        ".join(f"{each}," for each in variables()),
        offset=offset,
    )


def c_source(model: TableRegressor) -> str:
    team, offset = model.parts()
    numbers = [column for column in model.columns_ if not column.words]
    words = [column for column in model.columns_ if column.words]

    def variables() -> Iterator[str]:
        for column in model.columns_:
            if column.words:
                value = f"words[{words.index(column)}]"
                yield from (f"!strcmp({value}, {c.string(word)})" for word in column.words[1:])
            else:
                value = f"numbers[{numbers.index(column)}]"
                codes = "".join(f" && {value} != {code!r}" for code in values_of_codes(model.missing))
                yield f"(float)(isfinite({value}){codes} ? {value} : {column.median!r})"

    names = (
        f"const char *const {kind}_columns[] = {{{''.join(c.string(each.name) + ', ' for each in columns)}NULL}};"
        for kind, columns in (("number", numbers), ("word", words))
    )
    return _C.format(
        definitions=c.definitions({"scores": team}),
        names="\n".join(names),
        count=len(model.variables),
        variables="\n    ".join(f"x[{k}] = {each};" for k, each in enumerate(variables())),
        offset=offset,
    )
