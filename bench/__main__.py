import subprocess
import sys

# Each runs in its own process, so that none profits from what another imported.
ALL = ("steering", "overhead", "scale", "table", "workstation", "grid", "library", "crashes")

for name in sys.argv[1:] or ALL:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"bench.{name}"], check=True)
