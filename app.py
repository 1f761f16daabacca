"""The mlviz dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from mlviz.ui.live import channel
from mlviz.ui.shared import launch, shell, sidebar
from mlviz.ui.shared.browser_id import with_cookie
from mlviz.ui.shared.hosts import with_host_check

# In the order of work: get data, look at it, learn from it, hand it over. Teaching comes last.
PAGES = {
    "data": "Data",
    "explore": "Explore",
    "playground": "Playground",
    "edge_clusters": "Edge clusters",
    "neighborhoods": "Neighborhoods",
    "compare": "Compare",
    "tune": "Tune",
    "predict": "Predict",
    "learn": "Learn",
    "sandbox": "Sandbox",
}
WITH_OWN_DATA = ("Learn", "Sandbox")


def main() -> None:
    pages = [st.Page(f"pages/{name}.py", title=title, default=name == "playground") for name, title in PAGES.items()]
    page = st.navigation(pages, position="top")
    with shell.frame(page.title, page.title in WITH_OWN_DATA):
        if page.title not in WITH_OWN_DATA:
            sidebar.dataset_picker()
        if page.title in WITH_OWN_DATA or not shell.show_fault():
            with shell.refusals():
                page.run()
            if page.title not in (*WITH_OWN_DATA, "Data", "Explore"):
                shell.offer_labeling()


# As an App, a cold link to any page still goes through main.
app = st.App(
    main,
    lifespan=launch.lifespan,
    routes=[channel.ROUTE],
    middleware=[Middleware(with_host_check), Middleware(with_cookie)],
)
