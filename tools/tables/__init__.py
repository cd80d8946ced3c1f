"""The tables and logs among a task's documents, as tables of DuckDB. It is imported only for a query."""

from tools.tables.kinds import holds_tables, only_tables
from tools.tables.tool import rows_behind

__all__ = ["holds_tables", "only_tables", "rows_behind"]
