import struct
import zlib

import numpy as np
import OpenImageIO as oiio
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from passloom.files import FileError
from passloom.files.images import (
    decode_texture,
    image_size,
    is_linear,
    linear_to_srgb,
    read_image,
    srgb_to_linear,
    write_image,
)

LEVELS = np.random.default_rng(0).integers(0, 256, (6, 8, 4), np.uint8)


def write_with_spec(path, pixels, **fields):
    spec = oiio.ImageSpec(*pixels.shape[1::-1], pixels.shape[2], "float")
    for name, value in fields.items():
        setattr(spec, name, value)
    output = oiio.ImageOutput.create(str(path))
    assert output.open(str(path), spec) and output.write_image(pixels) and output.close()


def test_srgb_curve():
    assert_allclose(srgb_to_linear(np.array([0, 0.02, 0.5, 1])), [0, 0.001548, 0.21404, 1], 1e-4)
    values = np.linspace(-1, 4, 501, dtype=np.float32)
    again = srgb_to_linear(linear_to_srgb(values))
    assert again.dtype == np.float32
    assert_allclose(again, values, atol=1e-5)


@pytest.mark.parametrize("suffix", [".PNG", ".tif", ".tga"])
@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_every_kind_of_pixel_becomes_straight_rgba(tmp_path, mode, suffix):
    path = tmp_path / f"déjà vu{suffix}"
    opaque_palette = mode == "P" and suffix != ".PNG"
    Image.fromarray(LEVELS[..., :3] if opaque_palette else LEVELS).convert(mode).save(path)
    with Image.open(path) as image:
        expected = np.array(image.convert("RGBA"))
    pixels = read_image(path)
    assert pixels.dtype == np.float32
    assert_allclose(pixels, expected / 255, atol=1e-6)
    assert_array_equal(decode_texture(path.read_bytes()), expected)
    assert image_size(path) == (8, 6)
    assert not is_linear(path)


def test_one_bit_and_sixteen_bits(tmp_path):
    path = tmp_path / "a.png"
    Image.fromarray(np.array([[1, 32768, 65535]], np.uint16)).save(path)
    assert_allclose(read_image(path)[0, :, 1], [1 / 65535, 32768 / 65535, 1], 1e-6)
    assert decode_texture(path.read_bytes())[0, :, 1].tolist() == [0, 128, 255]
    Image.fromarray(np.array([[True, False]])).save(path)
    assert read_image(path).tolist() == [[[1, 1, 1, 1], [0, 0, 0, 1]]]


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_cmyk(tmp_path, suffix):
    Image.new("CMYK", (8, 8), (255, 0, 0, 51)).save(tmp_path / f"a{suffix}")
    assert_allclose(read_image(tmp_path / f"a{suffix}")[0, 0], [0, 0.8, 0.8, 1], atol=0.01)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, orientation):
    path, exif = tmp_path / "a.jpg", Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(LEVELS[..., 0]).save(path, exif=exif)
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image)
    assert_allclose(read_image(path)[..., 0], np.array(upright) / 255, atol=0.01)
    assert image_size(path) == upright.size


def test_a_tiled_exr_is_placed_in_its_display_window(tmp_path):
    path, stored = tmp_path / "a.exr", np.arange(18, dtype=np.float32).reshape(2, 3, 3)
    window = {"x": -1, "y": 1, "full_width": 5, "full_height": 4}
    write_with_spec(path, stored, tile_width=16, tile_height=16, **window)
    expected = np.zeros((4, 5, 4))
    expected[1:3, :2] = np.dstack([stored[:, 1:], np.ones((2, 2))])
    assert_array_equal(read_image(path), expected)
    assert image_size(path) == (5, 4)


def test_radiance_and_pfm(tmp_path):
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n"
    (tmp_path / "a.hdr").write_bytes(header + bytes([128, 64, 32, 131, 128, 128, 128, 129]))
    assert_allclose(read_image(tmp_path / "a.hdr")[:, 0], [[4, 2, 1, 1], [1, 1, 1, 1]], 0.02)
    (tmp_path / "a.pfm").write_bytes(b"Pf\n1 2\n-1.0\n" + struct.pack("<2f", 3, 7))
    assert read_image(tmp_path / "a.pfm")[:, 0, 0].tolist() == [7, 3]  # stored bottom row first


@pytest.mark.parametrize(
    ("name", "display", "stored"),
    [
        ("a.png", True, 0.5),
        ("a.png", False, 0.7354),
        ("a.JPG", False, 0.7354),
        ("a.exr", True, 0.2140),
        ("a.exr", False, 0.5),
        ("a.NPY", True, 0.5),
        ("a.npy", False, 0.5),
    ],
)
def test_each_format_gets_its_own_encoding(tmp_path, name, display, stored):
    write_image(tmp_path / name, np.full((2, 3, 4), 0.5, np.float32), display=display)
    alpha = 1 if name == "a.JPG" else 0.5
    assert_allclose(read_image(tmp_path / name)[1, 2], [stored] * 3 + [alpha], atol=0.003)
    assert list(tmp_path.iterdir()) == [tmp_path / name]


@pytest.mark.parametrize("suffix", [".png", ".exr", ".npy"])
@pytest.mark.parametrize(("shape", "rgb"), [((2, 3), 1), ((2, 3, 1), 1), ((2, 3, 2), [1, 1, 0])])
def test_few_channels(tmp_path, suffix, shape, rgb):
    write_image(tmp_path / f"a{suffix}", np.ones(shape, np.float32), display=False)
    assert (read_image(tmp_path / f"a{suffix}")[..., :3] == rgb).all()


def test_exr_keeps_its_range_and_png_clips(tmp_path):
    pixels = np.array([[[0.001, 1000, -2], [np.nan, np.inf, 1e30]]], np.float32)
    write_image(tmp_path / "a.exr", pixels, display=False)
    assert_array_equal(read_image(tmp_path / "a.exr")[..., :3], pixels)
    write_image(tmp_path / "a.png", pixels, display=True)
    assert read_image(tmp_path / "a.png")[0, :, :3].tolist() == [[0, 1, 0], [0, 1, 1]]


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".exr", ".npy", ".hdr", ".pfm", ".tif"])
def test_a_truncated_file_is_refused_without_printing(tmp_path, capfd, suffix):
    path = tmp_path / f"cut{suffix}"
    pixels = np.random.default_rng(1).random((64, 64, 3), np.float32)
    if suffix in (".hdr", ".pfm", ".tif"):
        write_with_spec(path, pixels)
    else:
        write_image(path, pixels, display=True)
    whole = path.read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) * 9 // 10):
        path.write_bytes(whole[:length])
        with pytest.raises(FileError, match=rf"cut\{suffix}: .+$"):
            read_image(path)
    assert capfd.readouterr() == ("", "")


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    path = tmp_path / "a.png"
    Image.new("L", (1, 1)).save(path)
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">2I", 20_000, 20_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(FileError, match="limit of 16,384"):
        read_image(path)


def test_missing_and_unsupported(tmp_path):
    with pytest.raises(FileError, match="no such file"):
        read_image(tmp_path / "a.png")
    with pytest.raises(FileError, match="unsupported file type"):
        write_image(tmp_path / "a.xyz", np.ones((1, 1)), display=True)
