export interface Interval {
  low: number;
  high: number;
}

/** The normal quantile of a two-sided 95% interval. */
const Z = 1.959964;

/**
 * The 95% Wilson score interval of a failure rate, to four decimals and rounded outwards. Unlike the plain normal
 * interval it stays honest for few runs, and for a test that never or always failed.
 */
export function rateInterval(failures: number, runs: number): Interval {
  if (runs <= 0) return { low: 0, high: 1 };
  const centre = (failures + Z * Z / 2) / (runs + Z * Z);
  const radius = Z * Math.sqrt(failures * (runs - failures) / runs + Z * Z / 4) / (runs + Z * Z);
  return {
    low: failures === 0 ? 0 : Math.floor((centre - radius) * 1e4) / 1e4,
    high: failures === runs ? 1 : Math.ceil((centre + radius) * 1e4) / 1e4,
  };
}
