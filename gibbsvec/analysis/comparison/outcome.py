"""A finished comparison, which prints itself and gives its tables."""

import pyarrow as pa

from gibbsvec.analysis.comparison.report.tables import prediction_tables, results_table
from gibbsvec.analysis.comparison.report.wording import describe_comparison
from gibbsvec.analysis.comparison.results import Findings


class Comparison(Findings):
    """Every family on one task. `str()` gives the table that the command prints."""

    def __str__(self) -> str:
        return describe_comparison(self)

    __repr__ = __str__

    @property
    def results(self) -> pa.Table:
        """A row for each family, layer and ε, as in results.parquet."""
        return results_table(self)

    @property
    def predictions(self) -> pa.Table:
        """A row for each family and each row of the task, as in predictions.parquet."""
        return pa.concat_tables(prediction_tables(self))
