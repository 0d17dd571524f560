libraries:
- library: nvJPEG
  c-linkage: true
  uses-gpu: true
  returns: zero
  keeps: []
  entries:
  # The CPU parses the compressed data.
  - {function: ["nvjpegGetImageInfo", "nvjpegJpegStreamParse*"], cpu-uses: 1..}
  - launches: true
    stream-argument: last
    entries:
    - {function: nvjpegDecode, cpu-reads: 2, gpu-may-reach: 5}
    - {function: [nvjpegDecodeBatched, nvjpegDecodeBatchedEx], cpu-reaches: 2, gpu-may-reach: 4}
    - {function: [nvjpegDecodeJpeg, nvjpegDecodeJpegDevice, nvjpegDecodeJpegTransferToDevice,
                  nvjpegEncode, nvjpegEncodeYUV, nvjpegEncodeImage],
       gpu-may-reach: all}
    - function: "nvjpegEncodeRetrieveBitstream*"
      cpu-uses: 3
      gpu-may-use: 2
      syncs: stream
      syncs-when: sometimes
  # The allocators that these are given are called later.
  - function: ["nvjpegCreate{,Ex,ExV2}", "nvjpegBuffer{Pinned,Device}Create*"]
    may-change: all
    callback-argument: 1
  - {function: "nvjpeg[A-Z]*", may-change: all}
