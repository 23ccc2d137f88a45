"""Reads the source, since most of the public modules need a client that may not be installed."""

import ast

import pytest

# Hooks of PyTorch, Gymnasium, Stable-Baselines3 and RLlib, which their own manuals describe.
OVERRIDES = {
    *("forward", "close_extras", "setup", "compute_values"),
    *("evaluate_actions", "get_distribution", "predict_values"),
    *("step_async", "step_wait", "get_attr", "get_images", "env_is_wrapped"),
}


@pytest.fixture(scope="session")
def home():
    """In place of the one that starts Java."""


def definitions(parent):
    for node in parent.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_"):
            yield node


def public(package):
    """What the public modules define, and what they export from the others."""
    trees = {file.stem: ast.parse(file.read_text()) for file in package.glob("*.py")}
    shown = [tree for name, tree in trees.items() if name == "__init__" or name[0] != "_"]
    exported = {
        name
        for tree in shown
        for node in tree.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
        for name in ast.literal_eval(node.value)
    }
    for module, tree in trees.items():
        for node in definitions(tree):
            if tree in shown or node.name in exported:
                yield f"{module}.{node.name}", node
                for method in definitions(node) if isinstance(node, ast.ClassDef) else ():
                    if method.name not in OVERRIDES:
                        yield f"{module}.{node.name}.{method.name}", method


def test_every_public_class_method_and_function_has_a_docstring(root):
    found = dict(public(root / "bridge/python/clustergym"))
    assert {"_env.ClusterEnv.reset", "networks.save"} < found.keys()
    assert [name for name, node in found.items() if not ast.get_docstring(node)] == []
