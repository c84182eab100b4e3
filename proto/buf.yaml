version: v2
lint:
  use:
    - STANDARD
  except:
    # Google's AIPs have Get, Create and Update return the resource itself, and Delete return Empty.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
    # People type enum values into YAML and read them in JSON: `mog2`, `MOTION_STARTED`. Every enum is
    # nested in a message, which scopes its values.
    - ENUM_VALUE_PREFIX
  ignore:
    # Their names are fixed by the standards that they implement.
    - google
    - grpc
breaking:
  use:
    - FILE
