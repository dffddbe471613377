"""The DLLs that a wheel may expect to find on a user's machine. All names are in lower case."""

from __future__ import annotations

import re

# Those of Windows 10 and later that have a documented interface.
_WINDOWS = """
    aclui activeds advapi32 advpack amsi apphelp atl authz avicap32 avifil32 avrt bcrypt
    bcryptprimitives bluetoothapis bthprops cabinet cfgmgr32 cldapi clfsw32 clusapi combase comctl32
    comdlg32 compstui computecore computenetwork computestorage comsvcs coremessaging credui crypt32
    cryptbase cryptdll cryptnet cryptsp cryptui cryptxml cscapi d2d1 d3d10 d3d10_1 d3d11 d3d12 d3d9
    d3dcompiler_47 davclnt dbgcore dbgeng dbghelp dbgmodel dciman32 dcomp ddraw devobj dhcpcsvc
    dhcpcsvc6 dhcpsapi dinput dinput8 directml dnsapi dsound dsparse dsprop dsrole dssec dsuiext
    dwmapi dwrite dxcore dxgi dxva2 eappcfg eappprxy elscore esent evr faultrep firewallapi fltlib
    fontsub fwpuclnt gdi32 gdiplus glu32 hbaapi hid hlink httpapi icm32 icmp icu icuin icuuc
    imagehlp imm32 iphlpapi iscsidsc kernel32 kernelbase ksuser ktmw32 loadperf logoncli lz32
    magnification mapi32 mf mfc42 mfc42u mfcore mfplat mfplay mfreadwrite mfsensorgroup mfsrcsnk
    mgmtapi mlang mmdevapi mpr mprapi msacm32 msasn1 mscms mscoree msctf msdelta msdmo msdrm
    msftedit msi msimg32 mspatcha msports mssign32 mstask msvcirt msvcp60 msvcp_win msvcrt msvfw32
    mswsock ncrypt ndfapi netapi32 netshell netutils newdev ninput normaliz nsi ntdll ntdsapi odbc32
    odbcbcp odbccp32 ole32 oleacc oleaut32 oledlg opengl32 pdh peerdist powrprof prntvpt profapi
    projectedfslib propsys psapi quartz query qwave rasapi32 rasdlg resutils riched20 rometadata
    rpcrt4 rstrtmgr rtutils samcli samlib scarddlg schannel sechost secur32 sensapi sensorsapi
    setupapi sfc sfc_os shcore shell32 shfolder shlwapi slc snmpapi srvcli sspicli sti t2embed
    tapi32 tbs tdh traffic txfw32 ucrtbase uiautomationcore urlmon user32 userenv usp10 uxtheme
    version virtdisk vssapi wcmapi webauthn webservices websocket wecapi wer wevtapi wimgapi win32u
    winbio windowscodecs winfax winhttp winhvemulation winhvplatform wininet winml winmm winscard
    winspool winsta wintrust winusb wkscli wlanapi wldap32 wldp wmvcore wofutil ws2_32 wscapi wsdapi
    wslapi wsmsvc wsnmp32 wsock32 wtsapi32 xaudio2_8 xaudio2_9 xinput1_4 xinput9_1_0 xmllite xolehlp
    xpsprint
"""
_NAMES = frozenset(_WINDOWS.split())
_API_SET = re.compile(r"(?:api|ext)-ms-.*\.dll")
# python.exe has these beside it.
_WITH_PYTHON = re.compile(r"vcruntime140(?:_1)?\.dll|(?:python[23][0-9]*t?(?:_d)?|libpypy.*)\.dll")
_REDISTRIBUTABLE = re.compile(
    r"(?:msvc[pr]|vcomp|concrt|vccorlib|vcamp|mfcm?|vcruntime)[0-9]{2,3}u?(?:_[a-z0-9_]+)?\.dll"
)
_DEBUG_RUNTIME = re.compile(
    r"ucrtbased\.dll|(?:msvc[pr]|vcomp|concrt|vcruntime)[0-9]{2,3}(?:_[0-9])?d(?:_[a-z_]+)?\.dll"
)


def is_always_there(name: str) -> bool:
    stem, _, extension = name.rpartition(".")
    is_part_of_windows = stem in _NAMES and extension in ("dll", "drv", "cpl")
    return is_part_of_windows or bool(_API_SET.fullmatch(name) or _WITH_PYTHON.fullmatch(name))


def is_redistributable(name: str) -> bool:
    """Whether it comes with the Visual C++ Redistributable, which many machines have."""
    return _REDISTRIBUTABLE.fullmatch(name) is not None


def is_debug_runtime(name: str) -> bool:
    return _DEBUG_RUNTIME.fullmatch(name) is not None
