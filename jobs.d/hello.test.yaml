# Run these with: runner test hello
- name: prints the model's digest of the sample feed
  at: 2027-01-04 09:00
  replies: {text: Jobs are YAML files.}
  expect:
    status: ok
    items: 4
    prompt: {contains: [for 2027-01-04, "Title: A job is one YAML file"]}
    sinks:
      stdout: {equals: Jobs are YAML files.}

- name: prints the plain list when the model fails
  at: 2027-01-04 09:00
  replies: {error: the model is down}
  expect:
    status: degraded
    reason: fallback
    sinks:
      stdout: {contains: [plain fallback, "[Only what is new](https://example.com/dedupe)"]}
