- name: waits for the load, then for its rows
  runs:
    - at: 2027-01-04 02:00
      expect: {status: waiting, reason: needs}
    - at: 2027-01-04 03:00
      succeeded: etl-sync
      sources:
        orders: {items: []}
      expect: {status: waiting, reason: ready, prompt: {count: 0}}
    - at: 2027-01-04 03:05
      sources:
        orders: {items: [{region: north, orders: 12, revenue: 3400}]}
      replies: {text: North leads.}
      expect:
        status: ok
        prompt: {contains: [north, "3400"]}
        sinks:
          team: {contains: North leads.}

- name: fails aloud when the load never comes
  runs:
    - at: 2027-01-04 02:00
    - at: 2027-01-04 08:00
      expect: {status: failed, alerts: {contains: etl-sync has not succeeded}}
