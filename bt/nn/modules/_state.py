"""The part of `Module` that saves and loads its state."""

from __future__ import annotations

import warnings
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from bt._core.tensor import Tensor
from bt.autograd import no_grad
from bt.nn.modules._members import Members
from bt.nn.parameter import Parameter, is_lazy
from bt.utils.hooks import RemovableHandle, add_hook

EXTRA_STATE = "_extra_state"


class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if self.missing_keys or self.unexpected_keys:
            return f"_IncompatibleKeys(missing_keys={self.missing_keys}, unexpected_keys={self.unexpected_keys})"
        return "<All keys matched successfully>"


class _LoadHook(NamedTuple):
    hook: Callable[..., Any]
    with_module: bool


class _InPlaceHook(NamedTuple):
    hook: Callable[..., Any]

    def __call__(self, *arguments: Any) -> None:
        if self.hook(*arguments) is not None:
            raise RuntimeError("state_dict post-hook must return None")


class Stateful(Members):
    """Members that can be written to a flat dictionary and read back."""

    _version = 1
    _state_dict_hooks: OrderedDict[int, Any]
    _state_dict_pre_hooks: OrderedDict[int, Any]
    _load_state_dict_pre_hooks: OrderedDict[int, Any]
    _load_state_dict_post_hooks: OrderedDict[int, Any]

    def get_extra_state(self) -> Any:
        """Override this, and `set_extra_state`, to save something that is no tensor."""
        raise RuntimeError(f"{self._get_name()} does not define get_extra_state()")

    def set_extra_state(self, state: Any) -> None:
        """Override this to take back what `get_extra_state` gave."""
        raise RuntimeError(f"{self._get_name()} does not define set_extra_state()")

    def register_state_dict_pre_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Calls `hook(module, prefix, keep_vars)` before the state is gathered."""
        return add_hook(self._state_dict_pre_hooks, hook)

    def _register_state_dict_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        return add_hook(self._state_dict_hooks, hook)

    def register_state_dict_post_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Lets `hook(module, state_dict, prefix, local_metadata)` edit the gathered state in place."""
        return add_hook(self._state_dict_hooks, _InPlaceHook(hook))

    def _register_load_state_dict_pre_hook(
        self, hook: Callable[..., Any], with_module: bool = False
    ) -> RemovableHandle:
        return add_hook(self._load_state_dict_pre_hooks, _LoadHook(hook, with_module))

    def register_load_state_dict_pre_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Calls `hook` before loading, with the module and then the arguments of `_load_from_state_dict`."""
        return self._register_load_state_dict_pre_hook(hook, with_module=True)

    def register_load_state_dict_post_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Lets `hook(module, incompatible_keys)` edit the lists of unmatched keys after loading."""
        return add_hook(self._load_state_dict_post_hooks, _InPlaceHook(hook))

    def __saved_tensors(self) -> dict[str, Tensor]:
        tensors = {}
        for table in (self._parameters, self._buffers):
            for name in table:
                if table[name] is not None and name not in self._non_persistent_buffers_set:
                    tensors[name] = table[name]
        return tensors

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        for name, tensor in self.__saved_tensors().items():
            destination[prefix + name] = tensor if keep_vars or is_lazy(tensor) else tensor.detach()
        if type(self).get_extra_state is not Stateful.get_extra_state:
            destination[prefix + EXTRA_STATE] = self.get_extra_state()

    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> dict[str, Any]:
        """Every parameter and persistent buffer by its dotted path. They share the module's memory."""
        if destination is None:
            destination = OrderedDict()
            destination._metadata = OrderedDict()
        notes = {"version": self._version}
        if hasattr(destination, "_metadata"):
            destination._metadata[prefix[:-1]] = notes
        for hook in self._state_dict_pre_hooks.values():
            hook(self, prefix, keep_vars)
        self._save_to_state_dict(destination, prefix, keep_vars)
        for name, child in self._modules.items():
            if child is not None:
                child.state_dict(destination=destination, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        for hook in self._state_dict_hooks.values():
            if (replacement := hook(self, destination, prefix, notes)) is not None:
                destination = replacement
        return destination

    def __load_tensor(self, name: str, tensor: Tensor, saved: Any, assign: bool) -> None:
        if not isinstance(saved, Tensor):
            raise RuntimeError(f"expected a Tensor in the checkpoint, but received {type(saved)}")
        if is_lazy(tensor) and is_lazy(saved):
            return
        if not is_lazy(tensor):
            if tensor.ndim == 0 and saved.shape == (1,):  # how old checkpoints hold scalars
                saved = saved[0]
            if saved.shape != tensor.shape:
                raise RuntimeError(f"the checkpoint has shape {saved.shape}, and the model has {tensor.shape}")
        if assign and isinstance(tensor, Parameter):
            saved = saved if isinstance(saved, Parameter) else Parameter(saved, requires_grad=False)
            setattr(self, name, saved.requires_grad_(tensor.requires_grad))
        elif assign:
            setattr(self, name, saved)
        else:
            if tensor.is_meta and not saved.is_meta:
                warnings.warn(
                    f"'{name}' is on the meta device, so copying to it does nothing: pass assign=True", stacklevel=2
                )
            with no_grad():
                tensor.copy_(saved)

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        arguments = (state_dict, prefix, local_metadata, strict, missing_keys, unexpected_keys, error_msgs)
        for hook, with_module in list(self._load_state_dict_pre_hooks.values()):
            hook(*((self, *arguments) if with_module else arguments))
        tensors = self.__saved_tensors()
        expected = list(tensors)
        for name, tensor in tensors.items():
            if (key := prefix + name) in state_dict:
                saved = state_dict[key]
                try:
                    self.__load_tensor(name, tensor, saved, local_metadata.get("assign_to_params_buffers", False))
                except RuntimeError as error:
                    misfit = isinstance(saved, Tensor) and saved.size() != tensor.size()
                    error_msgs.append(f"{'size mismatch for' if misfit else 'cannot load'} {key}: {error}")
        if type(self).set_extra_state is not Stateful.set_extra_state:
            expected.append(EXTRA_STATE)
            if prefix + EXTRA_STATE in state_dict:
                self.set_extra_state(state_dict[prefix + EXTRA_STATE])
        if strict:
            missing_keys += [prefix + name for name in expected if prefix + name not in state_dict]
            for key in state_dict:
                if key.startswith(prefix):
                    name, nested, _ = key[len(prefix) :].partition(".")
                    if name not in (self._modules if nested else expected):
                        unexpected_keys.append(key)

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False) -> Any:
        """Copies a saved state in, or with `assign` adopts its tensors. Returns the keys that did not match."""
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"Expected state_dict to be dict-like, got {type(state_dict)}.")
        metadata = getattr(state_dict, "_metadata", None) or {}
        unmatched = _IncompatibleKeys([], [])
        errors: list[str] = []

        def load(module: Stateful, entries: dict[str, Any], prefix: str) -> None:
            notes = {**metadata.get(prefix[:-1], {}), "assign_to_params_buffers": assign}
            module._load_from_state_dict(entries, prefix, notes, True, *unmatched, errors)
            for name, child in module._modules.items():
                if child is not None:
                    path = f"{prefix}{name}."
                    load(child, {key: value for key, value in entries.items() if key.startswith(path)}, path)
            for hook in module._load_state_dict_post_hooks.values():
                hook(module, unmatched)

        load(self, OrderedDict(state_dict), "")
        for kind, keys in (("Unexpected", unmatched.unexpected_keys), ("Missing", unmatched.missing_keys)):
            if strict and keys:
                errors.insert(0, f"{kind} key(s) in state_dict: " + ", ".join(f'"{key}"' for key in keys) + ". ")
        if errors:
            raise RuntimeError("\n\t".join([f"Error(s) in loading state_dict for {type(self).__name__}:", *errors]))
        return unmatched
