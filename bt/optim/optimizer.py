"""The base class of the optimizers: parameter groups, state, hooks and checkpoints."""

from __future__ import annotations

import copy
import functools
import warnings
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from bt._core.dtypes import promote_types
from bt._core.tensor import Tensor
from bt.utils.hooks import RemovableHandle, add_hook

Group = dict[str, Any]
StateDict = dict[str, Any]
ParamsT = Iterable[Tensor] | Iterable[Group] | Iterable[tuple[str, Tensor]]
Hook = Callable[..., Any]

required: Any = object()  # the default of a setting that every group must give
_global_optimizer_pre_hooks: OrderedDict[int, Hook] = OrderedDict()
_global_optimizer_post_hooks: OrderedDict[int, Hook] = OrderedDict()


def register_optimizer_step_pre_hook(hook: Hook) -> RemovableHandle:
    """`Optimizer.register_step_pre_hook` for all optimizers."""
    return add_hook(_global_optimizer_pre_hooks, hook)


def register_optimizer_step_post_hook(hook: Hook) -> RemovableHandle:
    """`Optimizer.register_step_post_hook` for all optimizers."""
    return add_hook(_global_optimizer_post_hooks, hook)


def _with_hooks(step: Hook) -> Hook:
    @functools.wraps(step)
    def hooked_step(self: Any, *args: Any, **kwargs: Any) -> Any:
        if getattr(type(self).step, "hooked", hooked_step) is not hooked_step:
            return step(self, *args, **kwargs)  # reached through super(): the hooks have run
        if _global_optimizer_pre_hooks or self._optimizer_step_pre_hooks:
            for hook in [*_global_optimizer_pre_hooks.values(), *self._optimizer_step_pre_hooks.values()]:
                if (changed := hook(self, (self, *args), kwargs)) is not None:
                    args, kwargs = changed[0][1:], changed[1]
        loss = step(self, *args, **kwargs)
        if _global_optimizer_post_hooks or self._optimizer_step_post_hooks:
            for hook in [*self._optimizer_step_post_hooks.values(), *_global_optimizer_post_hooks.values()]:
                hook(self, (self, *args), kwargs)
        return loss

    hooked_step.__dict__["hooked"] = hooked_step  # not a flag, as functools.wraps copies it to other wrappers
    return hooked_step


def _restored(value: Any, parameter: Tensor) -> Any:
    """A copy of saved state in the parameter's precision. Scalars are never narrowed, as they are rates."""
    if isinstance(value, Tensor):
        dtype = parameter.dtype if parameter.is_floating_point() and value.is_floating_point() else value.dtype
        return value.detach().to(
            promote_types(dtype, value.dtype) if value.ndim == 0 < parameter.ndim else dtype, copy=True
        )
    if isinstance(value, dict):
        return {
            key: copy.deepcopy(item) if key == "step" else _restored(item, parameter) for key, item in value.items()
        }
    return type(value)(_restored(item, parameter) for item in value) if type(value) in (list, tuple) else value


class Optimizer:
    """Holds groups of parameters with their settings, and each parameter's `state`. Subclasses define `step`."""

    _optimizer_step_pre_hooks: OrderedDict[int, Hook]
    _optimizer_step_post_hooks: OrderedDict[int, Hook]
    _optimizer_state_dict_pre_hooks: OrderedDict[int, Hook]
    _optimizer_state_dict_post_hooks: OrderedDict[int, Hook]
    _optimizer_load_state_dict_pre_hooks: OrderedDict[int, Hook]
    _optimizer_load_state_dict_post_hooks: OrderedDict[int, Hook]

    def __init__(self, params: ParamsT, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("an optimizer takes an iterable of tensors or of dicts, not one tensor")
        self.defaults = defaults
        self.state: defaultdict[Tensor, Any] = defaultdict(dict)
        self.param_groups: list[Group] = []
        self._prepare_hooks()
        entries: list[Any] = list(params)
        if not entries:
            raise ValueError("optimizer got an empty parameter list")
        for group in entries if isinstance(entries[0], dict) else [{"params": entries}]:
            self.add_param_group(group)

    def _prepare_hooks(self) -> None:
        for event in ("step", "state_dict", "load_state_dict"):
            for moment in ("pre", "post"):
                self.__dict__.setdefault(f"_optimizer_{event}_{moment}_hooks", OrderedDict())
        if not getattr(type(self).step, "hooked", False):
            type(self).step = _with_hooks(type(self).step)  # type: ignore[method-assign]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("defaults", "state", "param_groups")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._prepare_hooks()

    def __repr__(self) -> str:
        groups = (
            f"\nParameter Group {number}\n"
            + "".join(f"    {key}: {group[key]}\n" for key in sorted(group.keys() - {"params"}))
            for number, group in enumerate(self.param_groups)
        )
        return f"{type(self).__name__} ({''.join(groups)})"

    def add_param_group(self, param_group: Group) -> None:
        """Adds the parameters under "params". Settings that the group lacks come from the defaults."""
        if not isinstance(param_group, dict):
            raise TypeError(f"param_group must be a dict, but got {type(param_group)}")
        given = param_group["params"]
        if isinstance(given, set):
            raise TypeError("a set of parameters has no fixed order, which checkpoints need: use a list")
        entries = [given] if isinstance(given, Tensor) else list(given)
        names = [entry[0] for entry in entries if isinstance(entry, tuple)]
        parameters = [entry[1] if isinstance(entry, tuple) else entry for entry in entries]
        if (
            names
            and len(names) < len(entries)
            or self.param_groups
            and entries
            and bool(names) != ("param_names" in self.param_groups[0])
        ):
            raise ValueError("all optimizer params should be with names, or all without")
        for parameter in parameters:
            if not isinstance(parameter, Tensor):
                raise TypeError(
                    f"optimizer can only optimize Tensors, but one of the params is {type(parameter).__name__}"
                )
            if not (parameter.is_leaf or self.defaults.get("differentiable") or parameter.retains_grad):
                raise ValueError("can't optimize a non-leaf Tensor")
        identities = set(map(id, parameters))
        if len(identities) < len(parameters):
            warnings.warn("optimizer contains a parameter group with duplicate parameters", stacklevel=3)
        if any(id(parameter) in identities for group in self.param_groups for parameter in group["params"]):
            raise ValueError("some parameters appear in more than one parameter group")
        param_group.update(params=parameters, **({"param_names": names} if names else {}))
        for name, default in self.defaults.items():
            if param_group.setdefault(name, default) is required:
                raise ValueError(f"the parameter group has no value for the required setting {name}")
        self.param_groups.append(param_group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Updates the parameters once. `closure` recomputes and returns the loss."""
        raise NotImplementedError(f"{type(self).__name__} does not define step()")

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drops the parameters' gradients, or fills them with zeros."""
        for group in self.param_groups:
            for parameter in group["params"]:
                if set_to_none:
                    parameter.grad = None
                elif parameter.grad is not None:
                    parameter.grad = (
                        parameter.grad.detach().zero_() if parameter.grad.requires_grad else parameter.grad.zero_()
                    )

    def _through_hooks(self, table: OrderedDict[int, Hook], state_dict: StateDict) -> StateDict:
        for hook in table.values():
            state_dict = state_dict if (changed := hook(self, state_dict)) is None else changed
        return state_dict

    def state_dict(self) -> StateDict:
        """The state and the groups, with each parameter replaced by its number."""
        for hook in self._optimizer_state_dict_pre_hooks.values():
            hook(self)
        numbers: dict[int, int] = {}
        for number, parameter in enumerate(parameter for group in self.param_groups for parameter in group["params"]):
            numbers.setdefault(id(parameter), number)
        groups = [
            {
                **{key: value for key, value in group.items() if key != "params"},
                "params": [numbers[id(parameter)] for parameter in group["params"]],
            }
            for group in self.param_groups
        ]
        state = {numbers[id(key)] if isinstance(key, Tensor) else key: value for key, value in self.state.items()}
        return self._through_hooks(self._optimizer_state_dict_post_hooks, {"state": state, "param_groups": groups})

    def load_state_dict(self, state_dict: StateDict) -> None:
        """Takes a copy of a saved state, matching parameters by their order."""
        state_dict = self._through_hooks(self._optimizer_load_state_dict_pre_hooks, dict(state_dict))
        groups = copy.deepcopy(state_dict["param_groups"])
        saved, own = ([len(group["params"]) for group in each] for each in (groups, self.param_groups))
        if saved != own:
            raise ValueError(
                f"the loaded state dict has parameter groups of sizes {saved}, but the optimizer has {own}"
            )
        parameters: dict[int, Tensor] = {}
        for group, current in zip(groups, self.param_groups):
            parameters.update(zip(group["params"], current["params"]))
            group["params"] = current["params"]
            for key in current.keys() & {"param_names", *self.defaults}:  # older checkpoints lack newer settings
                group.setdefault(key, current[key])
        state: defaultdict[Any, Any] = defaultdict(dict)
        for key, value in state_dict["state"].items():
            state[parameters.get(key, key)] = _restored(value, parameters[key]) if key in parameters else value
        self.__setstate__({"state": state, "param_groups": groups})
        for hook in self._optimizer_load_state_dict_post_hooks.values():
            hook(self)

    def register_step_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(optimizer, args, kwargs)` before each step. It may return new `(args, kwargs)`."""
        return add_hook(self._optimizer_step_pre_hooks, hook)

    def register_step_post_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(optimizer, args, kwargs)` after each step."""
        return add_hook(self._optimizer_step_post_hooks, hook)

    def register_state_dict_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer)` before the state is gathered."""
        return add_hook(self._optimizer_state_dict_pre_hooks, hook, prepend)

    def register_state_dict_post_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Lets `hook(optimizer, state_dict)` edit or replace the gathered state."""
        return add_hook(self._optimizer_state_dict_post_hooks, hook, prepend)

    def register_load_state_dict_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Lets `hook(optimizer, state_dict)` edit or replace a state before it is loaded."""
        return add_hook(self._optimizer_load_state_dict_pre_hooks, hook, prepend)

    def register_load_state_dict_post_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer)` after loading."""
        return add_hook(self._optimizer_load_state_dict_post_hooks, hook, prepend)
