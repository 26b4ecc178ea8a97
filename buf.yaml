version: v2
modules:
  - path: protos
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # Services are named for what they are: Translator, Decoder.
    - SERVICE_SUFFIX
breaking:
  use:
    - FILE
