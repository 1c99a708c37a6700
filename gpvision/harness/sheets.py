"""Tables as CSV."""

import pandas as pd

from gpvision.data.writers import spreadsheet_safe


def csv_bytes(table: pd.DataFrame) -> bytes:
    """No text in it is a formula to a spreadsheet."""
    table = table.rename(columns=spreadsheet_safe).reset_index(drop=True)
    for column in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        table[column] = table[column].map(spreadsheet_safe, na_action="ignore")
    return table.to_csv(index=False, lineterminator="\n").encode()
