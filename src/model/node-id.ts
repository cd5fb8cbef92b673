// pytest node ids: `path/to/file.py::Class::function[parameters]`. Parameters may hold `::` and brackets.

export interface NodeId {
  file: string;
  /** Classes, then the function. Empty for the id of a file. */
  scopes: string[];
  /** With their brackets, or empty. */
  parameters: string;
}

export function parseNodeId(id: string): NodeId {
  const fileEnd = id.indexOf("::");
  if (fileEnd < 0) return { file: id, scopes: [], parameters: "" };
  const bracket = id.indexOf("[", fileEnd);
  const scopesEnd = bracket < 0 ? id.length : bracket;
  return {
    file: id.slice(0, fileEnd),
    scopes: id.slice(fileEnd + 2, scopesEnd).split("::"),
    parameters: id.slice(scopesEnd),
  };
}

/** The function with its parameters, or the file for the id of a file. */
export function shortName(id: string): string {
  const { file, scopes, parameters } = parseNodeId(id);
  return (scopes.at(-1) ?? file) + parameters;
}

/** Whether pytest would collect a file by default. The path has forward slashes. */
export function isTestModule(file: string): boolean {
  return /(?:^|\/)test_[^/]*\.py$|_test\.py$/.test(file);
}
