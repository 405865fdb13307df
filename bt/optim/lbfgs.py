"""The limited-memory BFGS optimizer, with the line search of Nocedal and Wright's algorithms 3.5 and 3.6."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import bt
from bt._core.tensor import Tensor
from bt.optim._elementwise import State, check_settings
from bt.optim.optimizer import Optimizer, ParamsT

DECREASE, CURVATURE, NARROWEST = 1e-4, 0.9, 1e-9


class _Probe(NamedTuple):
    distance: float
    loss: float
    grad: Tensor
    slope: float


def _cubic_minimum(a: _Probe, b: _Probe, low: float, high: float) -> float:
    """Where, within bounds, the cubic through two probes is least."""
    a, b = (a, b) if a.distance <= b.distance else (b, a)
    width = b.distance - a.distance
    bend = a.slope + b.slope - 3 * (b.loss - a.loss) / width if width else math.nan
    discriminant = bend * bend - a.slope * b.slope
    root = math.sqrt(discriminant) if discriminant >= 0 else math.nan
    divisor = b.slope - a.slope + 2 * root
    least = b.distance - width * (b.slope + root - bend) / divisor if divisor else math.nan
    return (low + high) / 2 if math.isnan(least) else min(max(least, low), high)


def _wolfe_search(
    probe: Callable[[float], _Probe], start: _Probe, distance: float, reach: float, budget: int
) -> _Probe:
    """A point that lowers the loss enough and flattens the slope enough, or else the best one seen."""

    def too_high(point: _Probe) -> bool:
        return not point.loss <= start.loss + DECREASE * point.distance * start.slope

    def flat(point: _Probe) -> bool:
        return abs(point.slope) <= -CURVATURE * start.slope

    previous, point, used = start, probe(distance), 0
    while used < budget and not (too_high(point) or used > 1 and point.loss >= previous.loss):
        if flat(point):
            return point
        if point.slope >= 0:
            break
        nearest = point.distance + 0.01 * (point.distance - previous.distance)
        previous, point, used = point, probe(_cubic_minimum(previous, point, nearest, 10 * point.distance)), used + 1
    best, other = (point, previous) if point.loss < previous.loss else (previous, point)
    crowded = False
    for _ in range(used, budget):
        low, high = sorted((best.distance, other.distance))
        if (high - low) * reach < NARROWEST:
            break
        distance, margin = _cubic_minimum(best, other, low, high), 0.1 * (high - low)
        near_end = min(high - distance, distance - low) < margin
        if near_end and (crowded or not low < distance < high):
            distance, near_end = min(max(distance, low + margin), high - margin), False
        point, crowded = probe(distance), near_end
        if too_high(point) or point.loss >= best.loss:
            best, other = (point, best) if point.loss < best.loss else (best, point)
        elif flat(point):
            return point
        else:
            best, other = point, best if point.slope * (other.distance - best.distance) >= 0 else other
    return best


def _direction(grad: Tensor, state: State, history_size: int) -> Tensor:
    """Learns from the last move, and multiplies the negative gradient by the estimated inverse Hessian."""
    if state["n_iter"] == 1:
        state.update(old_dirs=[], old_stps=[], ro=[], H_diag=1)
        return -grad
    change, move = grad - state["prev_flat_grad"], state["d"] * state["t"]
    if (curvature := change.dot(move)) > 1e-10:
        for name, latest in (("old_dirs", change), ("old_stps", move), ("ro", 1 / curvature)):
            state[name] = [*state[name], latest][-history_size:]
        state["H_diag"] = curvature / change.dot(change)
    history = list(enumerate(zip(state["old_dirs"], state["old_stps"], state["ro"])))
    shares, direction = state.setdefault("al", [None] * history_size), -grad
    for age, (change, move, inverse) in reversed(history):
        shares[age] = move.dot(direction) * inverse
        direction.sub_(change, alpha=float(shares[age]))
    direction.mul_(state["H_diag"])
    for age, (change, move, inverse) in history:
        direction.add_(move, alpha=float(shares[age] - change.dot(direction) * inverse))
    return direction


def _real(tensor: Tensor) -> Tensor:
    return bt.view_as_real(tensor) if tensor.is_complex() else tensor


class LBFGS(Optimizer):
    """A quasi-Newton method over all the parameters as one vector. Each `step` runs up to `max_iter` iterations."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
    ) -> None:
        check_settings({"lr": lr})
        super().__init__(
            params,
            dict(
                lr=lr,
                max_iter=max_iter,
                max_eval=max_iter * 5 // 4 if max_eval is None else max_eval,
                tolerance_grad=tolerance_grad,
                tolerance_change=tolerance_change,
                history_size=history_size,
                line_search_fn=line_search_fn,
            ),
        )
        if len(self.param_groups) != 1:
            raise ValueError("LBFGS takes one parameter group")

    def _evaluate(self, closure: Callable[[], Any]) -> tuple[Any, Tensor]:
        loss, parameters = bt.enable_grad()(closure)(), self.param_groups[0]["params"]
        self.state[parameters[0]]["func_evals"] += 1
        return loss, bt.cat(
            [_real(bt.zeros_like(each) if each.grad is None else each.grad).flatten() for each in parameters]
        )

    def _move(self, direction: Tensor, distance: float) -> None:
        weights = [_real(parameter) for parameter in self.param_groups[0]["params"]]
        for each, part in zip(weights, direction.split([each.numel() for each in weights])):
            each.add_(part.view_as(each), alpha=distance)

    def _search(
        self, closure: Callable[[], Any], start: _Probe, direction: Tensor, distance: float, budget: int
    ) -> _Probe:
        parameters = self.param_groups[0]["params"]
        origin = [parameter.clone() for parameter in parameters]

        def probe(distance: float) -> _Probe:
            self._move(direction, distance)
            loss, grad = self._evaluate(closure)
            for parameter, saved in zip(parameters, origin):
                parameter.copy_(saved)
            return _Probe(distance, float(loss), grad, float(grad.dot(direction)))

        return _wolfe_search(probe, start, distance, float(direction.abs().max()), budget)

    @bt.no_grad()
    def step(self, closure: Callable[[], Any]) -> Any:
        """Iterates until a tolerance or a limit is reached, and returns the loss from before."""
        group = self.param_groups[0]
        if group["line_search_fn"] not in (None, "strong_wolfe"):
            raise RuntimeError("only 'strong_wolfe' is supported as a line search")
        state, least_change = self.state[group["params"][0]], group["tolerance_change"]
        last_evaluation = state.setdefault("func_evals", 0) + group["max_eval"]
        state.setdefault("n_iter", 0)
        first_loss, grad = self._evaluate(closure)
        loss = float(first_loss)
        for left in reversed(range(group["max_iter"])):
            if grad.abs().max() <= group["tolerance_grad"]:
                break
            state["n_iter"] += 1
            direction = _direction(grad, state, group["history_size"])
            distance = group["lr"] * (min(1.0, 1 / grad.abs().sum()) if state["n_iter"] == 1 else 1)
            state.update(d=direction, t=distance, prev_flat_grad=grad, prev_loss=loss)
            if (slope := float(grad.dot(direction))) > -least_change:
                break
            if group["line_search_fn"]:
                start, budget = _Probe(0, loss, grad, slope), last_evaluation - state["func_evals"]
                distance = distance.item() if isinstance(distance, Tensor) else distance
                state["t"], loss, grad, _ = self._search(closure, start, direction, distance, budget)
            self._move(direction, float(state["t"]))
            if left and not group["line_search_fn"]:
                latest, grad = self._evaluate(closure)
                loss = float(latest)
            stalled = (direction * state["t"]).abs().max() <= least_change or abs(
                loss - state["prev_loss"]
            ) < least_change
            if stalled or state["func_evals"] >= last_evaluation:
                break
        return first_loss
