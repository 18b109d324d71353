"""Write the profile's JSON Schema from the code."""

import json
from pathlib import Path

from noisebench.files import write_text
from noisebench.model.profile import Profile

if __name__ == "__main__":
    target = Path(__file__).parent.parent / "resources" / "profile.schema.json"
    write_text(target, json.dumps(Profile.model_json_schema(), indent=1, ensure_ascii=False) + "\n")
