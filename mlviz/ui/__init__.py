"""The dashboard's Streamlit code. Nothing else in the package imports Streamlit."""
