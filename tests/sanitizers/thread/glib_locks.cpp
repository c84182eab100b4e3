// Linked into the tests under ThreadSanitizer, which cannot see GLib's futexes. These functions take the
// place of GLib's for GStreamer and for us. Each calls the real one, and reports the order that it gives.
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#include "real_function.h"

namespace {

struct Pool {
  GFunc work = nullptr;
  gpointer argument = nullptr;
};

void work_in_order(gpointer job, gpointer data) {
  auto* const pool = static_cast<Pool*>(data);
  __tsan_acquire(job);
  pool->work(job, pool->argument);
  __tsan_release(pool);
}

}  // namespace

void g_mutex_lock(GMutex* mutex) {
  REAL(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex* mutex) {
  const gboolean locked = REAL(g_mutex_trylock)(mutex);
  if (locked) __tsan_acquire(mutex);
  return locked;
}

void g_mutex_unlock(GMutex* mutex) {
  __tsan_release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

void g_rec_mutex_lock(GRecMutex* rec_mutex) {
  REAL(g_rec_mutex_lock)(rec_mutex);
  __tsan_acquire(rec_mutex);
}

void g_rec_mutex_unlock(GRecMutex* rec_mutex) {
  __tsan_release(rec_mutex);
  REAL(g_rec_mutex_unlock)(rec_mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  __tsan_release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  __tsan_release(mutex);
  const gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}

// A pool may last as long as the program, and so does its record.
GThreadPool* g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                               GError** error) {
  return REAL(g_thread_pool_new)(work_in_order, new Pool{func, user_data}, max_threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool* pool, gpointer data, GError** error) {
  __tsan_release(data);
  return REAL(g_thread_pool_push)(pool, data, error);
}

void g_thread_pool_free(GThreadPool* pool, gboolean immediate, gboolean wait_) {
  void* const record = pool->user_data;
  REAL(g_thread_pool_free)(pool, immediate, wait_);
  if (wait_) __tsan_acquire(record);
}
