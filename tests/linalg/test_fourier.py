"""Transforms, spectrograms and windows beyond the operator database's samples."""

import pytest

import bt
from bt.compat import crosscheck
from tests.linalg.test_factors import normal


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"])
@pytest.mark.parametrize("s", [(33, 18), (8, 37)])
def test_transforms_over_outer_axes(name, s):
    crosscheck(lambda torch, x: getattr(torch.fft, name)(x, s, (2, 0), "ortho"), normal(20, 3, 17), gradients=2)


def test_an_empty_batch_has_an_empty_spectrum():
    assert bt.fft.rfft(bt.zeros(0, 8)).shape == (0, 5)


@pytest.mark.parametrize("n", [0, 1, 4, 7])
def test_frequencies(n):
    crosscheck(lambda torch: (torch.fft.fftfreq(n, 0.3), torch.fft.rfftfreq(n + 1, dtype=torch.float64)))


@pytest.mark.parametrize("name", ["hann", "hamming", "blackman", "bartlett", "kaiser"])
def test_windows(name):
    crosscheck(
        lambda torch: [
            getattr(torch, f"{name}_window")(n, periodic) for n in (0, 1, 2, 9) for periodic in (True, False)
        ]
    )


@pytest.mark.parametrize("pad_mode", ["reflect", "constant", "replicate", "circular"])
def test_spectrogram_and_back(pad_mode):
    def there_and_back(torch, x, window):
        spectra = torch.stft(x, 32, 7, 25, window, pad_mode=pad_mode, return_complex=True)
        return spectra, torch.istft(spectra, 32, 7, 25, window, length=190)

    crosscheck(there_and_back, normal(2, 200), 1 + normal(25) ** 2)


@pytest.mark.parametrize("align", [True, False])
def test_frames_align_to_the_window(align):
    crosscheck(
        lambda torch, x: torch.stft(x, 16, 3, 9, x[:9], False, return_complex=True, align_to_window=align), normal(50)
    )
