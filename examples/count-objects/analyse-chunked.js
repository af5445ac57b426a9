/**
 * As `analyse`, for a Zarr stack of any size. The labels are saved to Zarr, since measuring needs their number first.
 * The measurements are small, and come back as tensors.
 */
export async function analyseChunked(big, image, sigma, labelsPath) {
  const [blurred] = big.call('GaussianBlur', [image], { sigma });
  const [level] = big.call('OtsuThreshold', [blurred]);
  const [mask] = big.call('Greater', [blurred, level]);
  const [labels, found, threshold] = await big.compute([...big.call('Label', [mask]), level], {
    out: [labelsPath],
    overwrite: true,
  });
  const count = await found.toArray();
  const columns = await big.compute(big.call('LabelStatistics', [labels, image], { count }));
  const [area, mean, min, max, centroid] = await Promise.all(columns.map((column) => column.toTensor()));
  return { threshold, labels, count, area, mean, min, max, centroid };
}
