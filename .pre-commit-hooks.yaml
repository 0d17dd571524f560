- id: umguard
  name: umguard check
  description: Reports CUDA managed memory bugs. umguard must be installed.
  entry: umguard check
  language: system
  files: '\.(cu|cuh|maca|[ch]|cc|hh|[ch]pp|[ch]xx|inl|inc|[it]pp)$|(^|/)\.umguard\.yaml$'
  # A change in one file can put another at fault, so the whole program is
  # checked. The cache makes the unchanged files cheap.
  pass_filenames: false
  require_serial: true
