"""The engine as scikit-learn estimators, on tables or on stacks of cutouts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpvision.arrays import require_array, sample_weights
from gpvision.errors import InputError
from gpvision.gp.ensemble.boosting import TeamSettings, evolve_team
from gpvision.gp.ensemble.formula import LINEAR_NODES, whole_formulas
from gpvision.gp.ensemble.fronts import joint_front
from gpvision.gp.ensemble.linear import expit
from gpvision.gp.ensemble.scaling import Scaling, require_float32_precision
from gpvision.gp.ensemble.team import Team
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.fitness import FITNESSES
from gpvision.gp.evolution.loop import Callback, evolve
from gpvision.gp.evolution.settings import Size
from gpvision.gp.kernels.splitmix import hash_rows
from gpvision.gp.language.operations import ARITHMETIC
from gpvision.gp.program import Program
from gpvision.settings import Fraction, Natural, NonNegative
from gpvision.threads import repeatable_sums

_ARRAYS: dict[str, Any] = {"dtype": np.float32, "allow_nd": True}
# A lone tree's output is no log-odds. Limiting it keeps its sign, and keeps `predict_proba` short of 0 and 1.
_LONE_TREE_LIMIT = 16.0
# Targets whose mean is this many times their range, such as timestamps, would be lost in float32.
_LARGEST_OFFSET = 1000
# Of `max_seconds`, for writing the front as whole formulas.
_FINISHING_SECONDS = 0.1
_FORMULA_PRIMITIVES = (*ARITHMETIC, "square", "sqrt", "pow", "exp", "log")


class _GPEstimator(BaseEstimator, TeamSettings):
    # As for a method, so that model files can hold it.
    saved: ClassVar = True
    adjustable: ClassVar = ()

    random_state: Any = None
    """An int gives the same trees on every fit."""
    callback: Callback | None = None
    """Sees each generation, and stops that tree's evolution by returning True."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    @property
    def program_(self) -> Program:
        """The whole formula as one tree. With more than two classes, see `programs_`: this is the first."""
        return self.team_.as_program()

    @property
    def programs_(self) -> list[Program]:
        """The whole formula of each score: one for each of more than two classes, of which the greatest wins."""
        return [self.team_.as_program(score) for score in range(len(self.team_.bias))]

    def _validated(self, X: ArrayLike, y: ArrayLike, **checks: Any) -> tuple[np.ndarray, np.ndarray]:
        """In float64 unless it is float32 already, so that what rounding would lose can be checked."""
        return validate_data(self, X, y, dtype=(np.float64, np.float32), allow_nd=True, **checks)

    def settings(self) -> dict[str, Any]:
        """As plain values, so without a callback or a random generator."""
        seed = self.random_state if isinstance(self.random_state, int | np.integer) else None
        return TeamSettings.settings(replace(self, callback=None, random_state=seed))

    def _training_set(
        self, X: np.ndarray, targets: np.ndarray, sample_weight: ArrayLike | None, names: Any
    ) -> tuple[Cases, np.ndarray, dict[str, Any]]:
        """Repeated cases merged into one weighted case, in an order that does not depend on the given one."""
        weights = sample_weights(sample_weight, len(X))
        names = getattr(self, "feature_names_in_", None) if names is None else names
        exact, X = X, check_array(X, input_name="X", **_ARRAYS)
        if exact.dtype != X.dtype and X.ndim == 2:
            wanted = np.eye(targets.max() + 1)[targets] if is_classifier(self) else targets[:, np.newaxis]
            require_float32_precision(exact, wanted, names)
        keys = hash_rows(np.ascontiguousarray(X).reshape(len(X), -1).view(np.uint32))
        keys = hash_rows(np.column_stack((keys, targets.astype(np.float64).view(np.uint64))).view(np.uint32))
        _, rows, groups = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(groups, weights)
        rows = rows[weights > 0]
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        options = {"weights": weights[weights > 0], "names": names, "seed": rng, "callback": self.callback}
        return Cases.of(X).take(rows), targets[rows], options

    def _scaling(self, cases: Cases, weights: np.ndarray, *, proportions: bool) -> Scaling:
        """`constants` and `seed_trees` are in the user's units, so with them the columns stay as they are."""
        if len(cases.shape) > 1 or self.constants or self.seed_trees:
            return Scaling.none()
        return Scaling.fitted(cases, weights, proportions=proportions)

    def _within_size(self, team: Team) -> Team:
        """Writing the scaling into the trees may have taken them past `max_nodes`."""
        if self.max_nodes is None or team.size <= self.max_nodes:
            return team
        front = [each for each, _ in team.front()]
        return next((each for each in front[::-1] if each.size <= self.max_nodes), front[0])

    def _cases(self, X: ArrayLike | Cases) -> Cases:
        check_is_fitted(self, "team_")
        return X if isinstance(X, Cases) else Cases.of(validate_data(self, X, reset=False, **_ARRAYS))

    def _scores(self, X: ArrayLike | Cases) -> np.ndarray:
        cases = self._cases(X)
        return self.team_(cases, self.threads).astype(np.float64)

    def state(self) -> dict[str, Any]:
        """What was learnt, in the form that a model file holds."""
        check_is_fitted(self, "team_")
        return {"team": self.team_, "named_columns": hasattr(self, "feature_names_in_")}

    def restore(self, state: dict[str, Any]) -> Self:
        self.team_: Team = state["team"]
        self.n_features_in_ = self.team_.language.shape[0]
        if state["named_columns"]:
            self.feature_names_in_ = np.array(self.team_.language.names, object)
        return self

    def verify(self) -> None:
        classes = len(getattr(self, "classes_", ()))
        require_array(self.team_.bias, classes if classes > 2 else 1)


class GPClassifier(ClassifierMixin, _GPEstimator):
    """A scikit-learn classifier of evolved trees. After `fit`, `program_` is the whole formula.

    With two classes and `team_size=1`, one tree evolves for accuracy, and an output above 0 means the second
    class. Otherwise trees are boosted, for each class against the rest, and combined by logistic regression.
    A table's columns are scaled for evolution, unless `constants` or `seed_trees` are given, and the scaling is
    then written into the trees.

    Parameters
    ----------
    random_state : the same seed gives the same trees.
    **settings : the fields of `TeamSettings`, such as `population`, `generations`, `max_seconds` and `team_size`.
    """

    tuning_steps: Natural | None = None  # type: ignore[assignment]
    """By default 3 on a table, and 0 on cutouts, whose regions are costly to compute for each tree apart."""
    least_class_weight: Fraction = 0.5
    """A class with less than this share of the largest one's weight is weighted up to it: 1 balances the classes,
    and 0 leaves them as they are. It does not apply to a `fitness` that counts right answers itself."""

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, names: Any = None
    ) -> Self:
        """Evolve the trees.

        Parameters
        ----------
        X : a table with one row a case, or a stack of cutouts.
        y : each case's class.
        sample_weight : how much each case counts.
        names : the names of the columns or planes; by default a DataFrame's own.
        """
        self.parse(self.settings())
        array, labels = self._validated(X, y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        cases, codes, options = self._training_set(array, codes, sample_weight, names)
        if len(np.unique(codes)) < 2:
            raise InputError(
                f"the labels have only one class, {self.classes_[codes[0]]}; a classifier needs two"
            )
        if not (self.fitness and FITNESSES[self.fitness].classifies):
            options["weights"] = _lifted(options["weights"], codes, self.least_class_weight)
        scaling = self._scaling(cases, options["weights"], proportions=False)
        team = self._evolved(scaling(cases), codes, options)
        self.team_ = self._within_size(scaling.folded_into(team, cases))
        return self

    def _evolved(self, cases: Cases, codes: np.ndarray, options: dict[str, Any]) -> Team:
        steps = 3 * (len(cases.shape) == 1) if self.tuning_steps is None else self.tuning_steps
        settings = TeamSettings.taken_from(self, tuning_steps=steps)
        fitness = settings.fitness or "accuracy"
        if len(self.classes_) > 2:
            count = len(self.classes_)
            if self.max_nodes and self.max_nodes < count:
                raise InputError(f"{count} classes need at least as many nodes; raise max_nodes")
            settings.max_seconds = self.max_seconds and self.max_seconds / count
            settings.max_nodes = self.max_nodes and self.max_nodes // count
            teams = [
                evolve_team(cases, codes == k, settings, classify=True, **options) for k in np.unique(codes)
            ]
            return self._joined(teams, cases, codes, options["weights"])
        if settings.team_size > 1 or not FITNESSES[fitness].classifies:
            return evolve_team(cases, codes, settings, classify=True, **options)
        evolution = evolve(cases, codes, settings.of_tree(fitness), **options)
        return Team.alone(evolution.best, evolution, (-_LONE_TREE_LIMIT, _LONE_TREE_LIMIT))

    def _joined(self, teams: list[Team], cases: Cases, codes: np.ndarray, weights: np.ndarray) -> Team:
        """One team in which every tree informs every class."""
        features = np.vstack([team.features(cases, self.threads) for team in teams]).T.astype(np.float64)
        scaler = StandardScaler().fit(features, sample_weight=weights)
        with repeatable_sums():
            # The penalty is set through the weights, as its parameter's name depends on the version.
            model = LogisticRegression(max_iter=2000)
            model.fit(scaler.transform(features), codes, sample_weight=weights / max(self.ridge, 1e-9))
        # A class whose cases all have weight 0 is never predicted.
        slopes, bias = np.zeros((features.shape[1], len(self.classes_))), np.full(len(self.classes_), -1e30)
        fitted = model.classes_[-len(model.coef_) :]
        bias[model.classes_] = 0
        slopes[:, fitted] = (model.coef_ / scaler.scale_).T
        bias[fitted] = model.intercept_ - scaler.mean_ @ slopes[:, fitted]
        smaller = [
            _side_by_side(each.teams, model.classes_, bias).summary(each.excess)
            for each in joint_front(teams)[:-1]
        ]
        return replace(Team.joined(teams, slopes, bias), smaller=smaller)

    def decision_function(self, X: ArrayLike | Cases) -> np.ndarray:
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, X: ArrayLike | Cases) -> np.ndarray:
        """One row a case, and one column for each of `classes_`. A single tree's probabilities are not calibrated.

        Parameters
        ----------
        X : as for `fit`.
        """
        scores = self._scores(X)
        return expit(np.hstack((-scores, scores))) if scores.shape[1] == 1 else softmax(scores, axis=1)

    def predict(self, X: ArrayLike | Cases) -> np.ndarray:
        """The predicted class of each case.

        Parameters
        ----------
        X : as for `fit`.
        """
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def state(self) -> dict[str, Any]:
        return super().state() | {"classes": self.classes_.tolist()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.classes_ = np.array(state["classes"])
        return super().restore(state)


def _side_by_side(teams: Sequence[Team], classes: np.ndarray, other_biases: np.ndarray) -> Team:
    """One team in which each of `classes` has the score of its own team alone."""
    own_weights, bias = block_diag(*(team.weights for team in teams)), other_biases.copy()
    weights = np.zeros((len(own_weights), len(bias)))
    weights[:, classes], bias[classes] = own_weights, [team.bias[0] for team in teams]
    return Team.joined(teams, weights, bias)


def _lifted(weights: np.ndarray, codes: np.ndarray, least: float) -> np.ndarray:
    """Weights of the same total, in which no class has less than `least` times the largest one's."""
    totals = np.bincount(codes, weights)
    lifted = weights * np.maximum(least * totals.max() / totals[codes], 1)
    return lifted * (weights.sum() / lifted.sum())


class GPRegressor(RegressorMixin, _GPEstimator):
    """A scikit-learn regressor that evolves a formula. After `fit`, that is `program_`.

    A tree only has to find the formula's shape: its constants are tuned, and least squares gives its scale and
    offset. A table's columns are scaled for evolution, unless `constants` or `seed_trees` are given, and the
    formula is then written in their own units. With a fitness such as `mae`, the tree's own output is scored.
    Where the targets' mean dwarfs their range, `intercept_` is the team's bias in float64; otherwise it is None.

    Parameters
    ----------
    random_state : the same seed gives the same trees.
    **settings : the fields of `TeamSettings`, such as `population`, `generations`, `max_seconds` and `team_size`.
    """

    primitives: tuple[str, ...] | None = None
    """By default + − × ÷ square sqrt pow exp log; on cutouts, those of `evolve`."""
    objectives: tuple[str, ...] = ("loss", "size")
    max_size: Size = 50
    tuning_steps: Natural = 5
    parsimony: NonNegative = 0.0
    relative_parsimony: NonNegative | None = None  # type: ignore[assignment]
    """The share by which each node must lower the error. By default it falls with the number of rows."""

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, names: Any = None
    ) -> Self:
        """Evolve the trees.

        Parameters
        ----------
        X : a table with one row a case, or a stack of cutouts.
        y : each case's target.
        sample_weight : how much each case counts.
        names : the names of the columns or planes; by default a DataFrame's own.
        """
        self.parse(self.settings())
        array, targets = self._validated(X, y, y_numeric=True)
        cases, targets, options = self._training_set(array, targets.astype(np.float64), sample_weight, names)
        mean = float(np.average(targets, weights=options["weights"]))
        offset = mean if abs(mean) > _LARGEST_OFFSET * np.ptp(targets) else 0.0
        if not 1e-36 < (np.abs(targets - offset).max() or 1) < 1e36:
            raise InputError(
                "the targets lie beyond float32, in which trees compute; give them in other units"
            )
        team = self._within_size(self._evolved(cases, targets - offset, options))
        self.intercept_ = offset + float(team.bias[0]) if offset else None
        self.team_ = replace(team, bias=team.bias.astype(np.float64) + offset)
        return self

    def _evolved(self, cases: Cases, targets: np.ndarray, options: dict[str, Any]) -> Team:
        # As in the Bayesian information criterion, where a constant and its operator count as one parameter.
        usual = math.log(len(cases) + 1) / (2 * len(cases)) if self.tuning_steps else 0.0
        settings = TeamSettings.taken_from(
            self,
            primitives=self.primitives or (_FORMULA_PRIMITIVES if len(cases.shape) == 1 else None),
            relative_parsimony=usual if self.relative_parsimony is None else self.relative_parsimony,
        )
        if settings.team_size == 1:
            settings.max_size = min(self.max_size, self.max_nodes or self.max_size)
        scaling = self._scaling(cases, options["weights"], proportions=True)
        if settings.team_size == 1 and settings.fitness and not FITNESSES[settings.fitness].scaled:
            evolution = evolve(scaling(cases), targets, settings, **options)
            return scaling.folded_into(Team.alone(evolution.best, evolution), cases)
        if settings.team_size > 1 or settings.fitness == "clipped_mse":
            team = evolve_team(scaling(cases), targets, settings, classify=False, **options)
            return scaling.folded_into(team, cases)
        room = settings.max_size if self.seed_trees else max(settings.max_size - LINEAR_NODES, 1)
        seconds = self.max_seconds and max(self.max_seconds - _FINISHING_SECONDS, self.max_seconds / 2)
        search = replace(settings, max_size=room, max_seconds=seconds)
        team = evolve_team(scaling(cases), targets, search, classify=False, **options)
        return whole_formulas(team.evolutions[0], scaling, cases, targets, options["weights"], settings)

    def predict(self, X: ArrayLike | Cases) -> np.ndarray:
        """The predicted target of each case.

        Parameters
        ----------
        X : as for `fit`.
        """
        cases = self._cases(X)
        if self.intercept_ is None:
            return self.team_(cases, self.threads)[:, 0].astype(np.float64)
        return replace(self.team_, bias=np.zeros(1))(cases, self.threads)[:, 0] + np.float64(self.intercept_)

    def state(self) -> dict[str, Any]:
        return super().state() | {"intercept": self.intercept_}

    def restore(self, state: dict[str, Any]) -> Self:
        self.intercept_ = state["intercept"]
        return super().restore(state)
