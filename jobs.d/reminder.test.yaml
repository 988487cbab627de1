- name: fires once
  fires: 2030-03-01 15:00
  does_not_fire: [2030-03-02, 2031-03-01]

- name: sends the text without a model
  at: 2030-03-01 15:00
  expect:
    status: ok
    prompt: {count: 0}
    sinks:
      team: {contains: The domain expires, title: {equals: Reminder}}
