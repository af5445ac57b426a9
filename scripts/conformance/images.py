"""The image Functions as calls of scipy.ndimage, scikit-image and NumPy."""
import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu


def averaging(compute):
    """A filter that is computed in float64, where SciPy would round to an integer image's dtype."""

    def reference(x, *others, border='nearest', **config):
        y = compute(x.astype(np.float64), *others, mode=border, **config)
        return y.astype(np.float64 if x.dtype == np.float64 else np.float32)

    return reference


def box(radius):
    return (2 * np.array(radius) + 1).tolist()


def ranking(compute):
    return lambda x, *, radius, border='nearest': compute(x, size=box(radius), mode=border)


def difference_of_gaussians(x, sigma1, sigma2, mode):
    return ndimage.gaussian_filter(x, sigma1, mode=mode) - ndimage.gaussian_filter(x, sigma2, mode=mode)


def sobel(x, mode, axis=None):
    if axis is None:
        return ndimage.generic_gradient_magnitude(x, ndimage.sobel, mode=mode)
    return ndimage.sobel(x, axis, mode=mode)


def affine_transform(x, *, matrix, shape=None, interpolation='linear', border='nearest'):
    config = {'matrix': np.array(matrix), 'output_shape': shape}
    mode = 'grid-constant' if border == 'constant' else border
    if interpolation == 'nearest':
        return ndimage.affine_transform(x, order=0, mode=mode, **config)
    return averaging(ndimage.affine_transform)(x, order=1, border=mode, **config)


def label(mask, *, connectivity=1):
    labels, count = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, connectivity))
    return labels, np.int32(count)


def label_statistics(labels, image, *, count):
    index = np.arange(1, count + 1)
    area = np.bincount(labels.ravel(), minlength=count + 1)[1:]
    least, greatest = (np.where(area, find(image, labels, index), 0) for find in (ndimage.minimum, ndimage.maximum))
    mean = ndimage.sum_labels(image, labels, index) / area
    centroid = np.float32(ndimage.center_of_mass(np.ones(labels.shape), labels, index))
    return area, np.float32(mean), least.astype(image.dtype), greatest.astype(image.dtype), centroid


REFERENCES = {
    'GaussianBlur': averaging(ndimage.gaussian_filter),
    'DifferenceOfGaussians': averaging(difference_of_gaussians),
    'MeanFilter': averaging(lambda x, radius, mode: ndimage.uniform_filter(x, box(radius), mode=mode)),
    'MinimumFilter': ranking(ndimage.minimum_filter),
    'MaximumFilter': ranking(ndimage.maximum_filter),
    'MedianFilter': ranking(ndimage.median_filter),
    'TopHat': ranking(ndimage.white_tophat),
    'Convolve': averaging(ndimage.convolve),
    'Sobel': averaging(sobel),
    'Laplace': averaging(ndimage.laplace),
    'AffineTransform': affine_transform,
    'Histogram': lambda x, *, bins=256, range=None: np.histogram(x, bins, range)[0],
    'OtsuThreshold': lambda x: x.dtype.type(threshold_otsu(x)),
    'Label': label,
    'LabelStatistics': label_statistics,
}
