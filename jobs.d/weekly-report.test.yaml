- name: fires on the week's last workday
  fires: [2027-01-08 17:00, 2026-12-31 17:00, 2026-10-10 17:00] # a Friday, the eve of a holiday, a make-up Saturday
  does_not_fire: [2027-01-07, 2027-01-01, 2026-10-09]

- name: reports once a week
  sources:
    commits:
      items: [{title: Speed up the index, author: Bo, short: 5d6e7f8, time: 2027-01-12 10:00}]
  replies: {text: The week.}
  runs:
    - at: 2027-01-15 17:00
      expect:
        status: ok
        prompt: {contains: [since 2027-01-08 17:00, Speed up the index, 5d6e7f8]}
        sinks:
          team: {count: 1, contains: The week.}
    - by: once
      expect: {status: skipped, reason: duplicate}
