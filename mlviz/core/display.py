"""Tables as notebooks show them."""

from html import escape

import pandas as pd

from mlviz.core.wording import counted, shortened

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 10, 16, 80
# These classes keep Jupyter from reading dollar signs as mathematics.
NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def table_html(table: pd.DataFrame, caption: str = "", n_rows: int = 0) -> str:
    """`table` may be only the first of `n_rows` rows."""
    short = table.map(lambda cell: shortened(cell, MOST_CHARACTERS) if isinstance(cell, str) else cell)
    body = short.to_html(index=False, border=0, max_cols=MOST_COLUMNS, float_format="{:.3f}".format, na_rep="")
    if n_rows > len(table):
        body += f"<p>The first {len(table)} of {counted(n_rows, 'row')}. <code>.table()</code> has all.</p>"
    return f'<div class="{NO_MATHEMATICS}"><p>{escape(caption)}</p>{body}</div>'
