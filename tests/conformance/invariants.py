"""What to compare in place of a result that mathematics, or the operator's contract, leaves open."""

import numpy as np


def _metadata(torch, result, *_, **__):
    strides = [stride for size, stride in zip(result.shape, result.stride(), strict=True) if size > 1]
    return result.shape, result.dtype, strides if result.numel() else None, result.requires_grad


def _resized(torch, result, x, *_, **__):
    return _metadata(torch, result), result.flatten()[: x.numel()] if x.is_contiguous() else None


def _fields(result):
    return [(part.shape, part.dtype) for part in result], getattr(result, "__match_args__", None)


def _product(u, s, vh):
    """The factors' product, and their orthogonality. Columns past the rank's limit have no gradient."""
    rank = s.shape[-1]
    u_all, vh_all = u.detach(), vh.detach()
    return s, (u[..., :rank] * s.unsqueeze(-2)) @ vh[..., :rank, :], u_all.mH @ u_all, vh_all @ vh_all.mH


def _linalg_svd(torch, result, *_, **__):
    return _fields(result), _product(*result)


def _svd(torch, result, *_, **__):
    return _fields(result), _product(result[0], result[1], result[2].mH)


def _eigh(torch, result, *_, **__):
    return _fields(result), _product(result[1], result[0], result[1].mH)


def _power_sums(torch, values, *_, **__):
    return values.shape, values.sum(-1), (values * values).sum(-1), (values * values * values).sum(-1)


def _eig(torch, result, *_, **__):
    values, vectors = result
    product = (vectors * values.unsqueeze(-2)) @ torch.linalg.inv(vectors)
    return _fields(result), _power_sums(torch, values), product, vectors.detach().abs().square().sum(-2)


def _selected(dim_position):
    """For (values, indices): any index of a tied value will do, as long as none is used twice."""

    def invariant(torch, result, x, *args, **kwargs):
        if not isinstance(result, tuple) or x.numel() == 0 or x.dim() == 0:
            return result
        dim = args[dim_position] if len(args) > dim_position else kwargs.get("dim", -1)
        values, indices = result
        if indices.dim() < x.dim():
            values, indices = values.unsqueeze(dim), indices.unsqueeze(dim)
        found = x.detach().gather(dim, indices)
        is_consistent = bool(((found == values) | (found != found)).all())
        is_distinct = bool((indices.sort(dim)[0].diff(dim=dim) != 0).all())
        is_sorted = args[3] if len(args) > 3 else kwargs.get("sorted", True)
        return _fields(result), result[0] if is_sorted else values.sort(dim)[0], is_consistent, is_distinct

    return invariant


def _sorted(torch, result, x, *args, stable=False, **kwargs):
    return result if stable else _selected(0)(torch, result, x, *args, **kwargs)


def _sorting_order(torch, indices, x, *args, stable=False, **kwargs):
    if stable or x.numel() == 0 or x.dim() == 0:
        return indices
    dim = args[0] if args else kwargs.get("dim", -1)
    return _metadata(torch, indices), x.gather(dim, indices).contiguous(), indices.sort(dim)[0].contiguous()


def _on_one_branch(torch, logs, *_, **__):
    """A complex logarithm is fixed only up to whole turns, so its angle is compared as a point on the circle."""
    if not logs.is_complex():
        return logs
    return _metadata(torch, logs), logs.real, logs.imag.cos(), logs.imag.sin()


def _covariance(torch, result, *_, **__):
    """With no degrees of freedom, the rounding error in a variance's imaginary part is divided by zero."""
    if not result.is_complex() or not result.real.isinf().any():
        return result
    return _metadata(torch, result), result.real, result.imag.triu(1) if result.dim() else None


def with_ties_merged(torch, x):
    """The same values, with the gradient of equal elements gathered on the first: any of them may have been picked."""
    _, firsts, groups = np.unique(x.detach().float().numpy().ravel(), return_index=True, return_inverse=True)
    return x.float().flatten()[torch.from_numpy(firsts[groups])].view(x.shape).to(x.dtype)


INVARIANTS = {
    **dict.fromkeys(["empty", "empty_like", "empty_strided", "empty_permuted"], _metadata),
    **dict.fromkeys(["new_empty", "new_empty_strided"], _metadata),
    **dict.fromkeys(["resize_", "resize_as_"], _resized),
    **dict.fromkeys(["svd", "svd_lowrank", "pca_lowrank"], _svd),
    **dict.fromkeys(["topk", "kthvalue"], _selected(1)),
    **dict.fromkeys(["median", "nanmedian", "mode"], _selected(0)),
    "cov": _covariance,
    "sort": _sorted,
    "argsort": _sorting_order,
    "logcumsumexp": _on_one_branch,
    "linalg.svd": _linalg_svd,
    "linalg.eigh": _eigh,
    "linalg.eig": _eig,
    "linalg.eigvals": _power_sums,
}

# Their gradient goes to whichever tied element was picked, and random half-precision samples are full of ties.
PICKS_AMONG_TIES = {"topk", "kthvalue", "median", "nanmedian", "mode", "sort", "msort"}
