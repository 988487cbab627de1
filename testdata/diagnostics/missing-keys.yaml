description:
source:
  - {type: file}
  - {path: a}
  - {type: file, name: b, path: ""}
message: {}
