- name: reports when the file lands, and not again that day
  replies: {text: Sales are up.}
  sources:
    report: {text: "region,sales\nnorth,120\n"}
  runs:
    - at: 2027-01-04 09:00
      sources:
        report: {items: []}
      expect: {status: skipped, reason: nothing-new}
    - at: 2027-01-04 09:12
      event: {type: file, path: inbox/report-2027-01-04.csv}
      expect:
        status: ok
        prompt: {contains: "north,120"}
        sinks:
          team: {contains: Sales are up.}
    - at: 2027-01-04 09:30
      expect: {status: skipped, reason: duplicate}
