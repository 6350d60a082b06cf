/* QEMU's mps3-an547. The core starts in the secure state, so these are the secure aliases. */
MEMORY
{
  FLASH : ORIGIN = 0x10000000, LENGTH = 512K
  RAM   : ORIGIN = 0x31000000, LENGTH = 2M
}
