- name: replaces the notes once that is approved
  runs:
    - &proposal
      at: 2027-02-01 10:00
      replies:
        - calls: {tool: files_read, arguments: {path: notes.md}, result: "- buy milk\n- buy milk"}
        - text: "- buy milk"
      expect: {status: waiting, reason: approval, alerts: {contains: buy milk}, sinks: {command: {count: 0}}}
    - by: approve
      expect: {status: ok, sinks: {command: {equals: "- buy milk"}}}

- name: leaves the notes alone after a rejection
  runs:
    - *proposal
    - by: reject
      expect: {status: skipped, reason: rejected, sinks: {command: {count: 0}}}
