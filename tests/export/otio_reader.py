"""Prints a timeline's clips as OpenTimelineIO reads them, given its file and the rate that an EDL does not state."""

import json
import sys

import opentimelineio as otio


def describe(clip):
    source = clip.source_range
    return {
        "kind": clip.parent().kind,
        "name": clip.name,
        "url": getattr(clip.media_reference, "target_url", None),
        "rate": source.start_time.rate,
        "start": source.start_time.value,
        "frames": source.duration.value,
        "at": clip.range_in_parent().start_time.value,
        "markers": [[marker.name, marker.marked_range.start_time.value] for marker in clip.markers],
        "link": clip.metadata.get("Resolve_OTIO", {}).get("Link Group ID"),
    }


path, rate = sys.argv[1:]
timeline = otio.adapters.read_from_file(path, **({"rate": float(rate)} if path.endswith(".edl") else {}))
print(json.dumps([describe(clip) for clip in timeline.find_clips()]))
