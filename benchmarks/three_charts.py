"""The floor for latency: a slider and three Plotly charts, with nothing to compute."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
st.title("Three charts")
beta = st.sidebar.select_slider("β", [step / 20 for step in range(21)], 0.5, key="beta")
rng = np.random.default_rng(round(beta * 100))
figures = (
    go.Figure(go.Scatter(x=rng.random(300), y=rng.random(300), mode="markers")),
    go.Figure([go.Scatter(y=rng.random(11)) for _ in range(4)]),
    go.Figure(go.Bar(y=rng.random(21))),
)
for index, (column, figure) in enumerate(zip(st.columns(3), figures, strict=True)):
    column.plotly_chart(figure, key=f"chart_{index}")
