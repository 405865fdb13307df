"""The short-time Fourier transform and its inverse."""

from __future__ import annotations

from bt._core.tensor import Tensor
from bt._ops.declare import primitive, public
from bt._ops.fourier import complex_transform, from_real, resized, to_real
from bt._ops.joining import cat
from bt._ops.padding import constant_pad_nd
from bt._ops.views import view_as_real


def _framing(
    name: str, like: Tensor, n_fft: int, hop_length: int | None, win_length: int | None, window: Tensor | None
) -> tuple[int, Tensor]:
    """The hop, and the window in the middle of a frame of zeros."""
    hop, width = n_fft // 4 if hop_length is None else hop_length, n_fft if win_length is None else win_length
    if hop <= 0 or not 0 < width <= n_fft:
        raise RuntimeError(
            f"{name}: expected hop_length > 0 and 0 < win_length <= n_fft, but got {hop}, {width} and {n_fft}"
        )
    if window is None:
        window = like.real.new_ones(width)
    elif window.shape != (width,):
        raise RuntimeError(f"{name}: expected a 1D window of win_length={width}, but got shape {list(window.shape)}")
    before = (n_fft - width) // 2
    return hop, constant_pad_nd(window, (before, n_fft - width - before)) if width < n_fft else window


def _extended(signal: Tensor, margin: int, mode: str) -> Tensor:
    if mode == "constant":
        return constant_pad_nd(signal, (margin, margin))
    length = signal.shape[-1]
    if mode == "reflect" and margin < length:
        before, after = signal[..., 1 : margin + 1].flip(-1), signal[..., length - 1 - margin : -1].flip(-1)
    elif mode == "circular" and margin <= length:
        before, after = signal[..., length - margin :], signal[..., :margin]
    elif mode == "replicate":
        before, after = (end.expand(*signal.shape[:-1], margin) for end in (signal[..., :1], signal[..., -1:]))
    else:
        raise RuntimeError(f"stft: cannot pad a signal of length {length} by {margin} in mode '{mode}'")
    return cat([before, signal, after], -1)


@public()
def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    """The spectra of windowed frames of one signal or a batch, shaped [..., frequencies, frames]."""
    if input.ndim not in (1, 2) or not (input.is_complex() or (input.is_floating_point() and input.itemsize >= 4)):
        raise RuntimeError(f"stft: expected a 1D or 2D tensor of floats, but got {input.ndim}D of {input.dtype}")
    if center and align_to_window is not None:
        raise RuntimeError("stft: align_to_window should only be set when center is False")
    hop, taper = _framing("stft", input, n_fft, hop_length, win_length, window)
    is_complex = input.is_complex() or taper.is_complex()
    if return_complex is None and not is_complex:
        raise RuntimeError("stft requires the return_complex parameter be given for real inputs")
    if is_complex and onesided:
        raise RuntimeError("stft: Cannot have onesided output if window or input is complex")
    signal = _extended(input, n_fft // 2, pad_mode) if center else input
    if n_fft > signal.shape[-1]:
        raise RuntimeError(f"stft: expected n_fft <= {signal.shape[-1]}, but got n_fft={n_fft}")
    if align_to_window:
        signal = _extended(signal, (n_fft - (win_length or n_fft)) // 2, "constant")
    frames, axes, power = signal.unfold(-1, n_fft, hop) * taper, (input.ndim,), 0.5 if normalized else 0
    if is_complex or (onesided is not None and not onesided):
        spectra = complex_transform(frames, axes, False, power).mT
    else:
        spectra = from_real(frames, axes, power).mT
    return spectra if return_complex or return_complex is None else view_as_real(spectra)


@primitive(frames=lambda grad, frames_shape, hop: grad.unfold(-1, frames_shape[-1], hop))
def _overlap_added(frames: Tensor, hop: int) -> Tensor:
    *batch, count, width = frames.shape
    total = frames.new_zeros(*batch, width + hop * (count - 1))
    spread, apart = total.unfold(-1, width, hop), -(-width // hop)
    for phase in range(min(apart, count)):  # frames this far apart do not overlap
        spread[..., phase::apart, :].add_(frames[..., phase::apart, :])
    return total


@public()
def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """The signal whose `stft` is nearest to these spectra, cut or padded to `length`."""
    if not input.is_complex() or input.ndim not in (2, 3) or not input.numel():
        raise RuntimeError(
            f"istft: expected 2D or 3D complex spectra, but got {input.dtype} of shape {list(input.shape)}"
        )
    hop, taper = _framing("istft", input, n_fft, hop_length, win_length, window)
    bins, count = input.shape[-2:]
    onesided = bins != n_fft if onesided is None else onesided
    if bins != (n_fft // 2 + 1 if onesided else n_fft) or hop > (win_length or n_fft):
        raise RuntimeError(
            f"istft: {bins} bins with onesided={onesided}, or a hop of {hop}, do not fit n_fft={n_fft} or the window"
        )
    if onesided if return_complex else taper.is_complex():
        raise RuntimeError("istft: a complex window needs return_complex=True, and that needs onesided=False")
    axes, power = (input.ndim - 1,), 0.5 if normalized else 1
    if return_complex:
        frames = complex_transform(input.mT, axes, True, power)
    else:
        frames = to_real(input.mT[..., : n_fft // 2 + 1], axes, n_fft, power)
    signal, envelope = _overlap_added(frames * taper, hop), _overlap_added((taper * taper).expand(count, -1), hop)
    start = n_fft // 2 if center else 0
    kept = slice(start, len(envelope) - start if length is None else start + length)
    if (envelope[kept].abs() < 1e-11).any():
        raise RuntimeError("istft: the overlapping windows add up to zero somewhere, so the signal is lost there")
    signal = signal[..., kept] / envelope[kept]
    return signal if length is None else resized(signal, signal.ndim - 1, length)
