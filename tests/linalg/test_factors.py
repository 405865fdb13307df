"""Factorisations at sizes that reach the blocked and threaded kernels, and their failures."""

import numpy as np
import pytest

import bt
from bt._ops.algebra.lapack import one_thread
from bt.compat import crosscheck
from tests.threads import assert_same_bits


def normal(*shape, dtype="float64"):
    real, imaginary = np.random.default_rng(shape).standard_normal((2, *shape))
    return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)


def positive(*shape, dtype="float64"):
    root = normal(*shape, dtype=dtype)
    return root @ root.conj().swapaxes(-1, -2) / shape[-1] + np.eye(shape[-1], dtype=dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
@pytest.mark.parametrize("order, sides", [(7, 5), (17, 1), (50, 37), (200, 131)])
def test_solvers_match_pytorch(order, sides, dtype):
    def solvers(torch, a, b):
        lower = torch.linalg.cholesky(a)
        upper = torch.linalg.solve_triangular(a, b.mT, upper=True, left=False, unitriangular=True)
        return lower, upper, torch.cholesky_solve(b, lower), torch.linalg.solve(a.flip(-1), b), torch.linalg.inv(a)

    crosscheck(solvers, positive(2, order, order, dtype=dtype), normal(order, sides, dtype=dtype), strides=False)


@pytest.mark.parametrize("shape", [(40, 40), (17, 70), (70, 33), (230, 200)])
def test_lu_has_pytorchs_pivots(shape):
    crosscheck(lambda torch, a: torch.linalg.lu_factor(a), normal(*shape))


@pytest.mark.parametrize("shape, mode", [((2, 230, 200), "reduced"), ((230, 200), "complete"), ((200, 250), "reduced")])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_qr_by_panels(shape, mode, dtype):
    def factors(torch, a):
        """With a positive diagonal: the last reflector's phase depends on the threads of PyTorch's LAPACK."""
        q, r = torch.linalg.qr(a, mode)
        phases = r.diagonal(0, -2, -1).sgn()
        count = phases.shape[-1]
        q[..., :count] *= phases.unsqueeze(-2)
        r[..., :count, :] /= phases.unsqueeze(-1)
        return q, r

    crosscheck(factors, normal(*shape, dtype=dtype), gradients=0)


@pytest.mark.parametrize("largest", [True, False])
def test_lobpcg_solves_the_generalised_problem(largest):
    a, b = bt.tensor(positive(12, 12)), bt.tensor(positive(1, 12, 12)[0])
    values, vectors = bt.lobpcg(a, 2, b, largest=largest)
    every = np.sort(np.linalg.eigvals(np.linalg.solve(b.numpy(), a.numpy())).real)
    np.testing.assert_allclose(values.numpy(), every[:-3:-1] if largest else every[:2])
    np.testing.assert_allclose((a @ vectors).numpy(), (b @ vectors * values).numpy(), atol=1e-12)


def test_failures_name_the_matrix_and_the_step():
    batch = positive(3, 150, 150)
    batch[1, 140, :] = batch[1, :, 140] = 0
    crosscheck(lambda torch, a: (torch.linalg.cholesky_ex(a).info, torch.linalg.inv_ex(a).info), batch, gradients=0)
    with pytest.raises(bt.linalg.LinAlgError, match="Batch element 1.*order 141"):
        bt.linalg.cholesky(bt.tensor(batch))


def test_a_singular_determinant_has_its_cofactors_as_gradient():
    a = bt.tensor([[[1.0, 2.0], [2.0, 4.0]], [[1.0, 2.0], [3.0, 4.0]]], requires_grad=True)
    a.det().sum().backward()
    np.testing.assert_allclose(a.grad.numpy(), [[[4, -2], [-2, 1]], [[4, -3], [-2, 1]]], atol=1e-5)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("name", ["svd", "svdvals", "eig", "pinv"])
def test_non_finite_matrices_are_refused(name, bad):
    with pytest.raises(bt.linalg.LinAlgError):
        getattr(bt.linalg, name)(bt.eye(4).fill_diagonal_(bad))


@pytest.mark.parametrize("pivots", [[0, 2, 3], [1, 2, 4], [1, 2, -3], [-1, 2, -3]])
@pytest.mark.parametrize("name", ["lu_solve", "ldl_solve"])
def test_bad_pivots_are_refused(name, pivots):
    with pytest.raises(RuntimeError, match="pivots"):
        getattr(bt.linalg, name)(bt.eye(3), bt.tensor(pivots, dtype=bt.int32), bt.eye(3))


def test_same_bits_at_any_thread_count():
    large, many = (bt.tensor(positive(*shape, dtype="float32")) for shape in ((260, 260), (40, 20, 20)))
    functions = bt.linalg.inv, bt.linalg.cholesky, bt.linalg.slogdet, bt.linalg.matrix_exp
    assert_same_bits(lambda: [function(a)[-1] for function in functions for a in (large, many)])


def test_openblas_keeps_its_threads_and_changes_no_bits():
    pool, a, runs = one_thread("numpy.linalg._umath_linalg"), bt.tensor(positive(150, 150)), []
    before = pool.get()
    try:
        for count in (1, 2):
            pool.set(count)
            asked = pool.get()
            runs.append([part.tolist() for part in (*bt.linalg.qr(a), *bt.linalg.eigh(a))])
            assert pool.get() == asked
    finally:
        pool.set(before)
    assert runs[0] == runs[1]
