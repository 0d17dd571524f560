# The C++ runtime, and the parts of libstdc++ that are not in its headers or are
# cheaper to describe than to follow.
libraries:
- library: C++
  system-only: true
  keeps: []
  entries:
  - {function: operator new, handler: new, allocates: host, size-argument: 0}
  - {function: "operator new[]", handler: new-array, allocates: host, size-argument: 0}
  - {function: operator delete, handler: delete, frees-argument: 0, frees: host}
  - {function: "operator delete[]", handler: delete-array, frees-argument: 0, frees: host}

  # Exceptions, static locals and casts
  - {function: __cxa_allocate_exception, allocates: host, size-argument: 0}
  - {function: __cxa_throw, handler: throw, throws: true, keeps: 0}
  - {function: [__cxa_rethrow, std::rethrow_exception], handler: rethrow, throws: true}
  - {function: [__cxa_begin_catch, __cxa_get_exception_ptr], returns-argument: 0}
  - {function: __cxa_guard_acquire, handler: acquire-guard}
  - {function: __cxa_guard_release, handler: release-guard}
  - {function: __dynamic_cast, handler: dynamic-cast, returns-within: 0}
  - {function: std::set_terminate, callback-argument: 0, callback-runs: as-interrupt}
  - function: [__cxa_end_catch, __cxa_free_exception, __cxa_guard_abort,
               std::uncaught_exceptions, std::uncaught_exception, std::ios_base::Init::Init]
    returns: zero

  # Streams. Only the bytes that go in and out matter.
  - replaces-body: true
    entries:
    - function: [std::__ostream_insert, "std::{basic_,}ostream::write"]
      handler: write-out
      cpu-reads: 1
      size-argument: 2
      returns-argument: 0
    - {function: std::operator<<, signature: "*, std::complex<*> const&)", cpu-reads: 1, returns-argument: 0}
    - {function: "std::{basic_,}streambuf::sputn", cpu-reads: 1, size-argument: 2}
    - {function: "std::{basic_,}streambuf::sgetn", cpu-writes: 1, size-argument: 2}
    - function: "std::{basic_,}istream::{read,readsome}"
      handler: extract-from-stream
      cpu-writes: 1
      size-argument: 2
    - function: [std::__istream_extract, std::getline,
                 "std::{basic_,}istream::{operator>>,_M_extract,get,getline}"]
      handler: extract-from-stream
      cpu-writes: 1
    - function: ["std::{basic_,}{i,o,io}stream::*", "std::basic_{i,o,}{f,string}stream::*",
                 "std::basic_ios::*", "std::ios_base::*", std::endl, std::flush]
      handler: opaque-stream

  # Strings
  - handler: find-in-string
    replaces-body: true
    cpu-reaches: 0
    cpu-reads: all
    entries:
    - {function: std::basic_string::find, signature: "*::find(char const?, unsigned long) const"}
    - {function: std::basic_string::find, signature: "*::find(char, unsigned long) const"}
  - handler: write-text
    replaces-body: true
    destination-argument: 0
    returns-argument: 0
    entries:
    - function: [std::char_traits::copy, std::char_traits::move]
      signature: "std::char_traits<char>::*"
      source-argument: 1
      size-argument: 2
    - {function: std::char_traits::assign, signature: "*<char>::assign(char&, *", source-argument: 1}
    - {function: std::char_traits::assign, signature: "*<char>::assign(*", size-argument: 1}

  # Random numbers are input. How they are made is too hard for the solver.
  - replaces-body: true
    cpu-uses: all
    function:
    - "std::{mersenne_twister,linear_congruential,subtract_with_carry}_engine::{operator(),seed}"
    - "std::{normal,gamma,poisson,binomial}_distribution::operator()"

  # Regular expressions. They read text, and hold nothing of the user's.
  - replaces-body: true
    entries:
    - {function: "std::basic_regex::{assign,operator=}", cpu-uses: all, returns-argument: 0}
    - {function: "std::basic_regex::*", cpu-uses: all}
    - {function: std::__detail::__regex_algo_impl, cpu-reads: 0, may-change: 2}
    - {function: std::regex_replace, signature: "std::*basic_string<*", cpu-uses: all}

  # Containers
  - function: std::vector::_M_check_len
    handler: grow-vector
    replaces-body: true
    default-allocator-only: true
  - cpu-uses: all
    keeps: all
    kept-by: all
    entries:
    - {function: std::__detail::_List_node_base::_M_hook, handler: list-insert}
    - {function: std::__detail::_List_node_base::_M_unhook, handler: list-erase}
    - {function: std::__detail::_List_node_base::_M_transfer, handler: list-splice}
    - {function: std::_Rb_tree_insert_and_rebalance, handler: tree-insert}
    - {function: std::_Rb_tree_rebalance_for_erase, handler: tree-erase, returns-argument: 0}
  - {function: std::_Rb_tree_increment, handler: tree-next, cpu-reads: 0, returns-kept-by: 0}
  - {function: std::_Rb_tree_decrement, handler: tree-previous, cpu-reads: 0, returns-kept-by: 0}
  - {function: std::__detail::_Prime_rehash_policy::_M_need_rehash, handler: needs-rehash}
  - {function: std::__detail::_Prime_rehash_policy::_M_next_bkt, handler: bucket-count}
  - {function: std::_Hash_bytes, handler: hash-bytes, cpu-reads: 0, size-argument: 1}
  # The insertion sort that follows it does all of the work, and costs far less.
  - {function: std::__introsort_loop, replaces-body: true}

  # Memory resources. A pool is given its upstream where a monotonic buffer has it.
  - function: "std::pmr::{un,}synchronized_pool_resource::{un,}synchronized_pool_resource"
    may-change: 0
    returns-argument: last
    output-argument: 0
    output-offset: 32
  - {function: std::pmr::new_delete_resource, allocates: host}
  - {function: std::pmr::set_default_resource, keeps: 0, kept-by: library}
  - {function: std::pmr::get_default_resource, returns-kept-by: library, allocates: host}
  - {function: std::pmr::memory_resource::do_allocate, handler: allocate-from-upstream, subject-argument: 0}
  - function: ["std::pmr::memory_resource::do_{deallocate,is_equal}", "std::pmr::*_resource::{release,_M_release_buffers}"]

  # libstdc++'s other functions that are not in headers. They use no GPU, and
  # keep nothing of the user's.
  - cpu-uses: all
    entries:
    - function:
      - "std::*::~*"
      - "std::*::what"
      - "std::chrono::{system,steady}_clock::now"
      - "std::{system,generic,iostream,future}_category"
      - "std::error_category::*"
      - "std::{from,to}_chars"
      - "std::type_info::*"
      - "std::__exception_ptr::exception_ptr::*"
      - "std::{basic_,__basic_}file::*"
      - std::current_exception
      - std::_Sp_make_shared_tag::_S_eq
      - std::_Fnv_hash_bytes
      - __cxa_current_exception_type
      - __cxa_demangle
      - "std::{logic,domain,length,runtime,range,overflow,underflow,regex,future}_error::*"
      - "std::{invalid_argument,out_of_range}::*"
      - "std::locale::*"
      - "std::{use,has}_facet"
      - "std::{ctype,codecvt,collate,numpunct,num_get,num_put,time_get,time_put}::*"
      - "std::{basic_,}{filebuf,stringbuf}::{open,close,str,_M_*}"
      - std::__convert_to_v
    # The forms that take an error code, or only split a path, do not throw.
    - {function: "std::filesystem::*", signature: "*std::error_code&*"}
    - {function: ["std::filesystem::path::*", "std::filesystem::filesystem_error::*"]}
    - {function: ["std::filesystem::*", "std::random_device::_M_init*"], throws: true}
    - {function: "std::random_device::_M_*"}
