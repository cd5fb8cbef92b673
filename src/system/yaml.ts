// The one place that names the YAML library.
export * from "yaml";
