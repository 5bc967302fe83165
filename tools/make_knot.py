"""Write graphs/assets/knot.glb: a trefoil of glazed tiles with gold bands, for the model viewer."""

from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

ALONG, AROUND, TUBE, BANDS = 240, 28, 0.19, 18


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def centre_line(t):
    x, y = np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t)
    return 0.26 * np.stack([x, -y, -1.15 * np.sin(3 * t)], -1)


def tube():
    u, v = np.meshgrid(np.linspace(0, 1, ALONG + 1), np.linspace(0, 1, AROUND + 1), indexing="ij")
    before, centre, after = (centre_line(2 * np.pi * u + step) for step in (-1e-3, 0, 1e-3))
    across = unit(np.cross(after - before, [0, 0, 1]))
    up, turn = unit(np.cross(across, after - before)), 2 * np.pi * v[..., None]
    normals = np.cos(turn) * across + np.sin(turn) * up
    points = centre + TUBE * normals
    points[..., 1] -= points[..., 1].min()
    corner = np.arange(u.size).reshape(u.shape)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, AROUND + 1, 1, 1, AROUND + 1, AROUND + 2])).reshape(-1, 3)
    return (
        points.reshape(-1, 3),
        normals.reshape(-1, 3),
        np.dstack([u * BANDS, v]).reshape(-1, 2),
        faces,
    )


def material():
    v, u = (np.indices((256, 128)) + 0.5) / [[[256]], [[128]]]
    gold = (np.abs(u - 0.5) < 0.11)[..., None]
    height = np.where(
        gold[..., 0], np.cos((u - 0.5) / 0.22 * np.pi), 0.25 * np.abs(np.sin(10 * np.pi * v))
    )
    down, right = np.gradient(3 * height)
    normal = unit(np.dstack([-right, down, np.ones_like(u)]))

    def image(values):
        return Image.fromarray(np.round(values).astype(np.uint8))

    return PBRMaterial(
        baseColorTexture=image(np.where(gold, [255, 205, 110], [12, 105, 125])),
        metallicRoughnessTexture=image(np.where(gold, [0, 75, 255], [0, 50, 0])),
        normalTexture=image(127.5 + 127.5 * normal),
    )


if __name__ == "__main__":
    points, normals, uvs, faces = tube()
    visual = TextureVisuals(uvs, material())
    mesh = trimesh.Trimesh(points, faces, vertex_normals=normals, visual=visual, process=False)
    mesh.export(Path(__file__).parent.parent / "graphs/assets/knot.glb", include_normals=True)
