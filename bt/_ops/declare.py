"""Decorators that turn one declaration into an operator's function, method, in-place and `out=` forms."""

from collections.abc import Callable, Iterable
from typing import Any

from bt._core.operators import Infix, InPlace, Operator, Primitive, Selector
from bt._core.pointwise import Pointwise
from bt._core.tensor import Tensor

Number = bool | int | float | complex
Operand = Tensor | Number
Dims = int | Iterable[int] | None
Decorator = Callable[[Callable[..., Any]], Any]

FUNCTIONS: dict[str, Any] = {}  # what `bt` exports

selector: Decorator = Selector


def _rules_and_options(function: Callable[..., Any], keywords: dict[str, Any]) -> tuple[dict[Any, Any], dict[str, Any]]:
    code = function.__code__
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & 4)]
    rules: dict[Any, Any] = {name: keywords.pop(name) for name in parameters if name in keywords}
    if "joint" in keywords:
        names, rules[names] = keywords.pop("joint")
    return rules, keywords


def primitive(**keywords: Any) -> Decorator:
    """Declares a `Primitive`: a keyword named after a parameter is that one's gradient rule, and the rest are options.

    `joint=(names, rule)` gives one rule for several parameters. With no rule, the result takes no gradient.
    """

    def declare(function: Callable[..., Any]) -> Any:
        rules, options = _rules_and_options(function, dict(keywords))
        return Primitive(function, rules, **options)

    return declare


def pointwise(**keywords: Any) -> Decorator:
    """Declares a `Pointwise` operator, with rules and options as for `primitive`."""

    def declare(function: Callable[..., Any]) -> Any:
        rules, options = _rules_and_options(function, dict(keywords))
        return Pointwise(function, rules, **options)

    return declare


def public(
    *aliases: str, function: bool = True, method: bool = True, inplace: bool = False, infix: str | None = None
) -> Decorator:
    """Publishes an operator, or a plain function of operators, under its name and any aliases.

    `inplace` adds `name_`. `infix="add"` adds `__add__` and `__radd__`, and with `inplace` also `__iadd__`.
    """

    def declare(body: Callable[..., Any]) -> Any:
        operator = body if isinstance(body, Operator) else Operator(body)
        operator.__module__ = "bt"
        for name in (operator.__name__, *aliases):
            forms = {name: operator, f"{name}_": InPlace(operator, f"{name}_")} if inplace else {name: operator}
            for label, form in forms.items():
                if function:
                    FUNCTIONS[label] = form
                if method:
                    setattr(Tensor, label, form)
        if infix:
            setattr(Tensor, f"__{infix}__", Infix(operator, f"__{infix}__"))
            setattr(Tensor, f"__r{infix}__", Infix(operator, f"__r{infix}__", reflected=True))
            if inplace:
                setattr(Tensor, f"__i{infix}__", InPlace(operator, f"__i{infix}__"))
        return operator

    return declare


def method(body: Callable[..., Any]) -> Any:
    """Publishes an operator as a method alone."""
    return public(function=False)(body)


def function(body: Callable[..., Any]) -> Any:
    """Publishes an operator as a function alone."""
    return public(method=False)(body)


def inplace_method(operator: Any) -> Any:
    """Publishes only the in-place form of an operator, as the method `name_`, and returns that form."""
    form = InPlace(operator, f"{operator.__name__.strip('_')}_")
    setattr(Tensor, form.__name__, form)
    return form


def attribute(body: Callable[..., Any]) -> Any:
    """Publishes a function of one tensor as a read-only property."""
    setattr(Tensor, body.__name__, property(body))
    return body


def not_differentiable(name: str) -> Callable[..., Any]:
    """The rule for an input whose gradient does not exist or is not built."""

    def rule(grad: Tensor) -> Tensor:
        raise NotImplementedError(f"the derivative for '{name}' is not implemented")

    return rule
