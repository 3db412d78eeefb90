"""scripts/check_includes.py, on small source trees."""

import subprocess
import sys

from harness import ROOT, ToolTest


class IncludeCheck(ToolTest):
    def test_each_rule(self):
        for index, (source, header, allowed) in enumerate(
            [
                ("model/a.cpp", "base/b.hpp", True),
                ("base/a.cpp", "model/b.hpp", False),
                ("base/a.cpp", "../model/b.hpp", False),
                ("backend/cpu/a.cpp", "backend/b.hpp", True),
                ("backend/cpu/a.cpp", "backend/cpu/b.hpp", True),
                ("backend/cpu/a.cpp", "backend/reference/b.hpp", False),
                ("backend/cpu/a.cpp", "backend/lanes/b.hpp", True),
                ("backend/lanes/a.cpp", "backend/cpu/b.hpp", False),
                ("backend/a.cpp", "cpu/b.hpp", False),
                ("engine/a.cpp", "backend/opencl/b.hpp", True),
                ("algorithm/a.cpp", "backend/cpu/b.hpp", False),
                ("capi/a.cpp", "backend/cpu/b.hpp", False),
                ("cli/a.cpp", "cli/b.hpp", True),
                ("cli/a.cpp", "base/b.hpp", False),
                ("stray/a.cpp", "base/b.hpp", False),
            ]
        ):
            root = self.folder / str(index)
            source_path = root / "src" / source
            beside = header.startswith(("..", "cpu"))
            header_path = ((source_path.parent if beside else root / "src") / header).resolve()
            includes = f'#include "{header}"\n#include <algorithm>\n'
            for path, text in [(source_path, includes), (header_path, "")]:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            command = [sys.executable, ROOT / "scripts/check_includes.py", root]
            result = subprocess.run(command, capture_output=True, text=True)
            with self.subTest(source=source, header=header):
                self.assertEqual(result.returncode, 0 if allowed else 1)
                self.assertEqual(source in result.stdout, not allowed)
