- name: fires on weekday evenings
  fires: [2027-01-04 18:00, 2027-01-08 18:00]
  does_not_fire: [2027-01-09, 2027-01-10]

- name: covers the weekend on Monday
  at: 2027-01-11 18:00
  sources:
    commits: &commits
      items: [{title: Mend the parser, author: Ada, short: 1a2b3c4}]
    tasks:
      data: {tasks: [{title: Release, status: blocked}, {title: Plan the quarter}]}
  replies: {text: The report.}
  expect:
    status: ok
    prompt:
      contains: [since 2027-01-08 18:00, Mend the parser, 1a2b3c4, "Release: blocked", "Plan the quarter: no status"]
    sinks:
      team: {contains: The report., title: {equals: Daily report for 2027-01-11}}

- name: says so when the task API is down
  at: 2027-01-11 18:00
  sources:
    commits: *commits
    tasks: {error: 502 Bad Gateway, class: transient}
  replies: {text: The report.}
  expect:
    status: degraded
    reason: partial
    prompt: {contains: None known.}
    sinks:
      team: {contains: without tasks}

- name: asks no model when the commits cannot be read
  at: 2027-01-11 18:00
  sources:
    commits: {error: not a git repository}
    tasks: {data: {tasks: []}}
  expect: {status: failed, prompt: {count: 0}, sinks: {team: {count: 0}}, alerts: {contains: not a git repository}}
