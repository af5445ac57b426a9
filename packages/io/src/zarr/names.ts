/** Whether a path or URL names a Zarr array: it is on S3, or it is or lies in a folder that ends in .zarr. */
export const isZarr = (location: string): boolean =>
  /^s3:\/\//i.test(location) || /\.zarr([/\\]([^?]*[/\\])?[^./\\?]*)?(\?.*)?$/i.test(location);
