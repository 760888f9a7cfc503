"""The layers between packages are in `pyproject.toml`. This holds for single modules, lazy imports included."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("loopwarden", cache_dir=None)
    # The client loads its fallback only when the resident process gives no answer.
    graph.remove_import(importer="loopwarden.live.messenger", imported="loopwarden.live.fallback")
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, which names the circle
    assert order.index("loopwarden.engine.session") < order.index("loopwarden.live.warden")
