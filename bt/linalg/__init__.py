"""Linear algebra on batches of matrices."""

from bt._ops.algebra.elimination import (
    det,
    inv,
    inv_ex,
    lu,
    lu_factor,
    lu_factor_ex,
    lu_solve,
    slogdet,
    solve,
    solve_ex,
)
from bt._ops.algebra.matrices import LinAlgError
from bt._ops.algebra.orthogonal import householder_product, qr
from bt._ops.algebra.powers import matrix_exp, matrix_power
from bt._ops.algebra.spectral import eigh, eigvalsh, matrix_rank, pinv, svd, svdvals
from bt._ops.algebra.triangular import cholesky, cholesky_ex, solve_triangular
from bt._ops.contractions import cross_along as cross
from bt._ops.contractions import multi_dot
from bt._ops.norms import vector_norm
from bt._ops.products import matmul
from bt.linalg.eigen import eig, eigvals
from bt.linalg.indefinite import ldl_factor, ldl_factor_ex, ldl_solve
from bt.linalg.least_squares import lstsq
from bt.linalg.norms import cond, matrix_norm, norm
from bt.linalg.tensors import diagonal, tensorinv, tensorsolve, vander, vecdot
