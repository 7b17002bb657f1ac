# Warnings and tracebacks go to the job's log, which keeps the terminal for results.
version: 1
handlers:
  file:
    class: logging.FileHandler
    filename: ${hydra.runtime.output_dir}/${hydra.job.name}.log
    encoding: utf-8
root:
  level: INFO
  handlers: [file]
disable_existing_loggers: false
