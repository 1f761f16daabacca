import grimp
import networkx as nx


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those that only a type checker sees, count too."""
    found = grimp.build_graph("mlviz", cache_dir=None)
    imports = nx.DiGraph({module: found.find_modules_directly_imported_by(module) for module in found.modules})
    assert imports.has_edge("mlviz.cli.course", "mlviz.ui.learn.site")  # inside a function
    assert imports.has_edge("mlviz", "mlviz._api")  # for type checkers
    assert [modules for modules in nx.strongly_connected_components(imports) if len(modules) > 1] == []
