- name: runs hourly at first
  fires: 2027-01-04 10:00
  does_not_fire: 2027-01-04 10:05

- name: speeds up under a backlog, and stays fast until it is gone
  runs:
    - {at: 2027-01-04 09:00, sources: {http: {data: {depth: 20000}}}, expect: {values: {depth: 20000}}}
    - {at: 2027-01-04 09:05, sources: {http: {data: {depth: 500}}}, expect: {sinks: {command: {count: 1}}}}
    - {at: 2027-01-04 09:10, sources: {http: {data: {depth: 50}}}, expect: {status: ok}}
    - {at: 2027-01-04 09:15, expect: {status: none}}
  fires: 2027-01-04 10:00
