# What `mkfan mcp` tells a client. The arguments of each call are checked against its tool's inputSchema.
instructions: >-
  mkfan runs mklang machines: YAML state machines whose states are model calls, and which can fan out over long lists.
  Find a machine with list_machines, and read one with describe_machine to learn the language. Give your own to check
  before you run it. Runs spend money, so set cost_budget. Use submit and status for anything that may take over a minute.

# The options of a run that a client may give. The table of options has their schemas.
options:
  cost_budget: &cost_budget
    option: max_tokens
    maximum: 1000000000000000
    description: The most tokens that the run may use in all. There it suspends, and resume can raise it.
  budget: &budget
    option: max_steps
    maximum: 1000000000000000
    description: The top machine's steps. By default its own budget, plus one for each branch of a fan-out.
  hitl: &hitl {option: hitl, description: "Suspend at an escalate gate, so that a person can answer through resume, or for a row, review."}
  cache: &cache {option: cache}
  prefix_cache: &prefix_cache {option: prefix_cache}
  pack: &pack {option: pack}
  agree: &agree {option: agree}
  cheap: &cheap {option: cheap}
  field: &field {option: field}
  batch: &batch {option: batch}
  deadline: &deadline {option: deadline}
  sample: &sample {option: sample}
  seed: &seed {option: seed}

parts:
  - &machine
    source: {type: string, description: "The text of a machine. Give this or `path`."}
    path: {type: string, description: "A .mkl file, or a name from list_machines."}
  - &terms
    inputs: {option: set, description: "Values for the machine's context, by key or dotted path."}
    cost_budget: *cost_budget
    budget: *budget
    cache: *cache
    prefix_cache: *prefix_cache
    pack: *pack
    agree: *agree
    cheap: *cheap
    field: *field
    batch: *batch
    deadline: *deadline
  - &start
    type: object
    additionalProperties: false
    properties:
      <<: [*machine, *terms]
      input_files:
        option: input
        description: "Lists for the context, by key, from .jsonl, .json, .csv, .tsv or .txt files of the workspace."
      hitl: *hitl
      sample: *sample
      seed: *seed
  - &run {type: string, description: The id of a run.}
  - &reads {readOnlyHint: true, openWorldHint: false}

tools:
  - name: run
    description: >-
      Runs a machine to its end, and gives {status, error, result, usage, trace, run, branches, failures, warnings}.
      The status is done, halt or suspended. A suspended run has a `checkpoint` for resume, and may have a question in
      `ask`. A run that is done can still have failed branches: see `failures`.
    inputSchema: *start

  - name: resume
    description: >-
      Goes on with a stopped run, paying only for what is left, and answers as run does. To answer an escalation, put
      the reply in `inputs` under the key that `reply_to` named.
    inputSchema:
      type: object
      additionalProperties: false
      required: [checkpoint]
      properties:
        checkpoint: {type: string, description: "The `checkpoint` of a result, the id of a run, or a checkpoint file."}
        <<: *terms
        wait: {type: boolean, description: "With false, it returns at once, as submit does."}

  - name: submit
    description: Starts a run and returns its id at once. Follow it with status.
    inputSchema: *start

  - name: status
    description: >-
      Gives the progress, spending and failures of a run, and its result once it has ended. With no `run`, it lists the
      latest runs.
    annotations: *reads
    inputSchema:
      type: object
      additionalProperties: false
      properties:
        run: *run
        wait_seconds: {type: number, minimum: 0, maximum: 50, description: How long to wait for the run to end.}

  - name: trace
    description: Shows the steps, prompts and replies of a run or of one branch, or which branches failed and why.
    annotations: *reads
    inputSchema:
      type: object
      additionalProperties: false
      required: [run]
      properties:
        run: *run
        branch: {type: string, description: "Such as map/17, or map/17/vote/2."}
        failed: {type: boolean, description: List the failed branches by cause.}

  - name: score
    description: >-
      Compares a run's answers with a column of right ones in its input, and gives {accuracy, interval, classes,
      confusions}. A failed row is wrong. It calls no model.
    annotations: *reads
    inputSchema:
      type: object
      additionalProperties: false
      required: [run, gold]
      properties:
        run: *run
        gold: {type: string, description: The input's column that has the right answers.}
        field: &field {type: string, description: The field of each output to compare.}
        state: &state {type: string, description: "The fan-out, if there are several."}

  - name: diff
    description: Compares the answers of two runs, and gives {changed, same, only_a, only_b, flips} and both bills.
    annotations: *reads
    inputSchema:
      type: object
      additionalProperties: false
      required: [a, b]
      properties:
        a: *run
        b: *run
        key: {type: string, description: "The input's column that names a row. Without it, rows pair by their place."}
        field: *field
        state: *state

  - name: review
    description: >-
      Lists the questions of the rows that wait for a person, or with `answers`, gives that person's answers and says
      which were taken. A live run goes on with them, and a stopped one at resume.
    inputSchema:
      type: object
      additionalProperties: false
      required: [run]
      properties:
        run: *run
        offset: {type: integer, minimum: 0, description: How many questions to skip.}
        answers:
          type: array
          description: Each names its question as the list does.
          items:
            type: object
            required: [branch, answer]
            properties:
              branch: {type: string}
              question_id: {type: string}
              answer: {type: string}

  - name: cancel
    description: Stops a run once its calls in flight have landed. What it has paid for is kept for resume.
    inputSchema:
      type: object
      additionalProperties: false
      required: [run]
      properties:
        run: *run

  - name: check
    description: Finds the errors and likely mistakes of a machine, each with its line and a remedy. It calls no model.
    annotations: *reads
    inputSchema: {type: object, additionalProperties: false, properties: *machine}

  - name: list_machines
    description: Lists the machines that can be run by name, with the context keys that each takes.
    annotations: *reads
    inputSchema: {type: object, additionalProperties: false, properties: {}}

  - name: describe_machine
    description: Gives the context, states and whole text of a machine.
    annotations: *reads
    inputSchema:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, description: "A name from list_machines, or a .mkl file."}
