# Thrust's own code chooses the host or the device, and is analysed like the
# user's. These entries stand in for its CUDA back end, and for CUB.
libraries:
- system-only: true
  replaces-body: true
  launches: true
  gpu-may-reach: all
  keeps: []
  reads-last-error: true
  entries:
  - library: Thrust
    handler: thrust-algorithm
    syncs: stream
    entries:
    # These return a result to the CPU, so they wait under any policy.
    - function:
      - "thrust::cuda_cub::{reduce,reduce_n,reduce_by_key,transform_reduce,inner_product}"
      - "thrust::cuda_cub::{count,count_if,find,find_if,find_if_n,find_if_not,equal,mismatch}"
      - "thrust::cuda_cub::{min_element,max_element,minmax_element}"
      - "thrust::cuda_cub::{copy_if,remove,remove_if,remove_copy,remove_copy_if}"
      - "thrust::cuda_cub::{unique,unique_copy,unique_count,unique_by_key,unique_by_key_copy}"
      - "thrust::cuda_cub::{,stable_}partition{,_copy}"
      - thrust::cuda_cub::is_partitioned
      - "thrust::cuda_cub::set_{union,intersection,difference,symmetric_difference}*"
    # These do not wait under `par_nosync`.
    - syncs-when: sometimes
      entries:
      - function: "thrust::cuda_cub::{sort,stable_sort}{,_by_key}"
      # Nor do these when their range is empty.
      - handler: thrust-elementwise
        function:
        - "thrust::cuda_cub::{parallel_for,for_each,for_each_n,tabulate,adjacent_difference}"
        - "thrust::cuda_cub::transform{,_n,_if,_if_n,_inclusive_scan,_exclusive_scan}"
        - "thrust::cuda_cub::{inclusive,exclusive}_scan*"
        - "thrust::cuda_cub::{copy,fill,generate,uninitialized_copy,uninitialized_fill}{,_n}"
        - "thrust::cuda_cub::{gather,scatter,replace,replace_copy}{,_if}"
        - "thrust::cuda_cub::{reverse,reverse_copy,swap_ranges}"
      - function: "thrust::cuda_cub::merge{,_by_key}"
  - {library: CUB, function: "cub::Device*::[A-Z]*", handler: cub-algorithm, returns: zero}
