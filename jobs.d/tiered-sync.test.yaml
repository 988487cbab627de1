- name: is quickest in working hours
  fires: [2027-01-04 08:05, 2027-01-04 21:55]

- name: slows down at night and on days off
  fires: [2027-01-04 22:30, 2027-01-09 10:00, 2027-01-01 10:00]
  does_not_fire: [2027-01-04 22:05, 2027-01-09 10:30, 2027-01-01 10:05]

- name: appends new items to the day's file
  sources:
    feed: {file: testdata/news-digest/feed.atom}
  runs:
    - at: 2027-01-04 08:05
      expect:
        sinks:
          file: {contains: The compiler is faster, keys: {path: {equals: out/sync/2027-01-04.md}}}
    - expect: {reason: nothing-new, sinks: {file: {count: 0}}}
