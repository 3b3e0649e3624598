"""A folder with a recording for each way of playing, and files that are none."""

import shutil

from tests.sounds import EXAMPLES, Coding, cut, greeting, hiss, join, lecture, silence, voicemail, welcome, write

HOSTILE = """<img src=x onerror=alert(1)> "Zoë", 'b'.opus"""
# In the videos it is said at about this time.
FITZGERALD_SECONDS = 20


def projector():
    """Doctor Kawahara taught a slide projector."""
    return cut(lecture(), 13, 15.6)


def fill(folder):
    shutil.copy(EXAMPLES / "lecture.opus", folder)
    shutil.copy(EXAMPLES / "voicemail.opus", folder / HOSTILE)
    ending = voicemail()[-56_000:]
    late = join(silence(FITZGERALD_SECONDS - 1), ending, silence(16))
    write(folder / "camera.mp4", late, coding=Coding("aac", 48_000, "libx264"))
    write(folder / "broadcast.ts", late, coding=Coding("mp2", 48_000, "mpeg2video"))
    # Few builds of Chromium can show this codec.
    write(folder / "phone.mp4", welcome(), coding=Coding("aac", 48_000, "libx265"))
    write(folder / "two tracks.mka", hiss(4, 1e-4), greeting(), coding=Coding("flac"))
    write(folder / "unplugged.wav", greeting())
    (folder / "broken.mp3").write_text("not sound")
    (folder / "secret.txt").write_text("a document")
