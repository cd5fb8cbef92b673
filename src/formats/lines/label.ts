// What a CI system or a container runner puts before each line. TAP's own marks are so slight that only a label of a
// known kind is taken for one.

const LONGEST_LABEL = 400;
/** A time of day, with GitLab's stream; a service of Docker Compose; a step of a Docker build. */
const LABEL =
  /\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE])? |^[a-z][\w.-]* +\| |^#\d+ \d+\.\d+ /g;

/** The offsets at which the line's own text may start, earliest first: labels can follow each other. */
export function labelEnds(line: string): number[] {
  return Array.from(line.slice(0, LONGEST_LABEL).matchAll(LABEL), ({ index, 0: label }) => index + label.length);
}
