"""Photograph a rendered sheet, with its corners known."""

import math

import cv2
import numpy as np
from PIL import Image

from flatleaf.geometry import Array, Size, homography, rectangle
from flatleaf.source import FILM_DIAGONAL_MM


def project(
    sheet: Size, photo: Size, pitch: float, yaw: float, roll: float, focal_mm: float, fill: float
) -> Array:
    """Where a pinhole camera sees a sheet's corners. Angles are in degrees."""
    turn = np.eye(3)
    for axis, angle in enumerate((pitch, yaw, roll)):
        turn = cv2.Rodrigues(np.eye(3)[axis] * math.radians(angle))[0] @ turn
    corners = (np.array(rectangle(*sheet)) - np.divide(sheet, 2)) @ turn[:, :2].T
    focal = focal_mm * math.hypot(*photo) / FILM_DIAGONAL_MM
    distance = (
        focal * np.abs(corners[:, :2]) / (fill * np.divide(photo, 2)) - corners[:, 2:]
    ).max()
    return np.asarray(focal * corners[:, :2] / (corners[:, 2:] + distance) + np.divide(photo, 2))


def photographed(
    sheet: Image.Image, corners: Array, photo: Size, seed: int = 0, harshness: float = 0
) -> Image.Image:
    """The sheet on a wooden table, in warm and uneven light.

    A `harshness` of up to 1 adds a shadow, blur and noise.
    """
    rng = np.random.default_rng(seed)

    def noise(columns: int, rows: int) -> Array:
        coarse = rng.standard_normal((rows, columns), np.float32)
        return np.asarray(cv2.resize(coarse, photo, interpolation=cv2.INTER_CUBIC))[..., None]

    table = (1 + 0.08 * noise(6, 200)) * np.array([120, 84, 56], np.float32)
    matrix = homography(rectangle(*sheet.size) - np.array(0.5), corners - 0.5)
    layer = cv2.warpPerspective(np.asarray(sheet.convert("RGBA")), matrix, photo)
    scene = layer[..., :3] + table * (1 - layer[..., 3:] / np.float32(255))
    scene *= (0.8 + 0.04 * noise(3, 3)) * np.array([1, 0.96, 0.88], np.float32)
    if harshness:
        scene *= 1 - 0.4 * harshness * (4 * noise(3, 3) - 1).clip(0, 1)
    scene = cv2.GaussianBlur(scene, (0, 0), max(photo) / 4500 * (1 + 2 * harshness))
    scene += (2 + 3 * harshness) * noise(*photo)
    return Image.fromarray(scene.clip(0, 255).astype(np.uint8))
