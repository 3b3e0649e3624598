"""From a media file to windows of 16 kHz speech on the file's own timeline."""
